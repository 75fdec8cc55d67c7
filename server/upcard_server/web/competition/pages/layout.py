"""What all of the competition's pages share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse

from upcard_server.competition import announcements
from upcard_server.competition.leaderboard import Row
from upcard_server.network import host_and_port
from upcard_server.web.charts import Axis, interval_axis
from upcard_server.web.competition import access
from upcard_server.web.context import Db, SiteLinks
from upcard_server.web.failures import Answered
from upcard_server.web.paging import Paging
from upcard_server.web.render import TEMPLATES, render

HOME = "/competition"


def _rating_axis(rows: Sequence[Row]) -> Axis | None:
    ratings = [rating for row in rows for rating in row.ratings.values()]
    return interval_axis(ratings) if ratings else None


TEMPLATES.filters.update(rating_axis=_rating_axis)
TEMPLATES.globals.update(first_rows=partial(Paging, 1, 1))


def page_router() -> APIRouter:
    """A router for pages under `HOME`, none of which answers unless there is a competition."""
    return APIRouter(
        prefix=HOME,
        dependencies=[Depends(access.the_competition), Depends(_offering_sign_in)],
        include_in_schema=False,
        default_response_class=HTMLResponse,
    )


def _practice_address(request: Request) -> str | None:
    """Where `upcard connect` plays, if this server offers that."""
    port = request.app.state.practice_port
    return host_and_port(request.url.hostname or "", port) if port else None


def _renderer(
    request: Request,
    db: Db,
    links: SiteLinks,
    competition: access.TheCompetition,
    caller: access.Visitor,
) -> Callable[..., str]:
    """Fills in a competition's template, with what all of them are given."""
    return partial(
        render,
        links=links,
        section="Competition",
        server=str(request.base_url).rstrip("/"),
        practice=_practice_address(request),
        here=request.url.path,
        competition=competition,
        caller=caller,
        announcements=partial(announcements.shown, db),
    )


Render = Annotated[Callable[..., str], Depends(_renderer)]


def _offering_sign_in(request: Request, html: Render) -> Iterator[None]:
    """Answers whoever may not see a page with the form to sign in, which then leads back to it."""
    try:
        yield
    except access.SignInNeeded as error:
        here = f"{request.url.path}?{request.url.query}".removesuffix("?")
        then = here if request.method == "GET" else ""
        page = html("competition/sign_in.html", why=error.detail, then=then)
        raise Answered(HTMLResponse(page, error.status_code, error.headers)) from None
