"""The competition's pages and forms."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from upcard_server.competition import entrants, evidence, overview
from upcard_server.competition.results import HostResult, Result, host_results, public_results
from upcard_server.web.competition import access, answers, uploads
from upcard_server.web.competition.access import HOST_ONLY, Myself, Page, Readable, TheSubmission
from upcard_server.web.context import Db, SiteLinks
from upcard_server.web.game_rules import game_rules_page
from upcard_server.web.render import render

HOME = "/competition"

router = APIRouter(
    prefix=HOME,
    dependencies=[Depends(access.the_competition)],
    include_in_schema=False,
    default_response_class=HTMLResponse,
)

Typed = Annotated[str, Form(max_length=1000)]


def _renderer(
    request: Request, links: SiteLinks, competition: access.TheCompetition
) -> Callable[..., str]:
    """Fills in a competition's template, with what all of them are given."""
    server = str(request.base_url).rstrip("/")
    return partial(
        render, links=links, section="Competition", server=server, competition=competition
    )


Render = Annotated[Callable[..., str], Depends(_renderer)]


def _signed_in(request: Request, response: Response, token: str) -> Response:
    secure = request.url.scheme == "https"
    response.set_cookie(
        access.COOKIE, token, path=HOME, secure=secure, httponly=True, samesite="strict"
    )
    return response


@router.get("")
def _front(request: Request, db: Db, html: Render) -> str:
    token = request.cookies.get(access.COOKIE)
    caller = entrants.identify(db, token) if token else None
    return html("competition/front.html", caller=caller)


@router.get("/rules")
def _rules(competition: access.TheCompetition, links: SiteLinks) -> str:
    settings = competition.settings
    return game_rules_page(links, settings.specs, settings.name)


@router.get("/results.csv")
def _results(db: Db) -> Response:
    return answers.results_csv(public_results(db), Result)


@router.post("/join")
def _join(request: Request, db: Db, html: Render, code: Typed, name: Typed) -> Response:
    token = access.join(request, db, code, name)
    page = html("competition/joined.html", caller=access.holder(db, token), token=token)
    return _signed_in(request, HTMLResponse(page), token)


@router.post("/sign-in")
def _sign_in(request: Request, db: Db, token: Typed) -> Response:
    entrant = access.holder(db, token).entrant
    own = f"{HOME}/entrants/{entrant.id}" if entrant else f"{HOME}/host"
    return _signed_in(request, RedirectResponse(own, 303), token.strip())


@router.post("/sign-out")
def _sign_out() -> Response:
    response = RedirectResponse(HOME, 303)
    response.delete_cookie(access.COOKIE, path=HOME, httponly=True, samesite="strict")
    return response


@router.post("/submissions")
async def _upload(request: Request, db: Db, me: Myself) -> Response:
    await uploads.receive(request, db, me, as_form=True)
    return RedirectResponse(f"{HOME}/entrants/{me.id}", 303)


@router.get("/entrants/{entrant}")
def _entrant(db: Db, html: Render, caller: access.TheCaller, owner: Readable) -> str:
    return html("competition/entrant.html", caller=caller, entrant=answers.entrant(db, owner))


@router.get("/entrants/{entrant}/submissions/{number}/code")
def _code(db: Db, submission: TheSubmission) -> Response:
    return answers.code(db, submission)


@router.get("/entrants/{entrant}/logs")
def _logs(db: Db, html: Render, owner: Readable, page: Page = 1) -> str:
    rows, size = evidence.logs(db, owner, page), evidence.PAGE_SIZE
    return html("competition/logs.html", entrant=owner, rows=rows, page=page, size=size)


@router.get("/entrants/{entrant}/forfeits")
def _forfeits(db: Db, html: Render, owner: Readable, page: Page = 1) -> str:
    rows, size = evidence.forfeits(db, owner, page), evidence.PAGE_SIZE
    return html("competition/forfeits.html", entrant=owner, rows=rows, page=page, size=size)


@router.get("/host", dependencies=HOST_ONLY)
def _host(db: Db, html: Render) -> str:
    return html("competition/host.html", entrants=overview.entrant_rows(db))


@router.get("/host/results.csv", dependencies=HOST_ONLY)
def _host_results(db: Db) -> Response:
    return answers.results_csv(host_results(db), HostResult)


@router.post("/entrants/{entrant}/disqualify", dependencies=HOST_ONLY)
def _disqualify(db: Db, owner: Readable) -> Response:
    entrants.set_disqualified(db, owner.id, True)
    return RedirectResponse(f"{HOME}/host#entrant-{owner.id}", 303)


@router.post("/entrants/{entrant}/reinstate", dependencies=HOST_ONLY)
def _reinstate(db: Db, owner: Readable) -> Response:
    entrants.set_disqualified(db, owner.id, False)
    return RedirectResponse(f"{HOME}/host#entrant-{owner.id}", 303)
