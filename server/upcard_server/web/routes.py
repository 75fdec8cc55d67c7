"""The addresses of the pages that only show something."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from upcard_server.competition.entrants import owners, readable_entries
from upcard_server.results.cache import current_standings
from upcard_server.results.standings import Standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, list_leagues, plan_by_id, summarize
from upcard_server.web import pages
from upcard_server.web.competition.access import Visitor
from upcard_server.web.context import Db, SiteLinks
from upcard_server.web.lookup import PageNumber, TheFilter, TheMatch, ThePlan, ThePosition
from upcard_server.web.manual import api_page, how_to_play_page, rules_page
from upcard_server.web.refresh import Refresh
from upcard_server.web.side_by_side import side_by_side_page

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


@router.get("/")
@router.get("/leagues")
def _leagues(request: Request, db: Db, links: SiteLinks) -> Response:
    refresh = Refresh(request, db)
    return refresh.unchanged or refresh.answer(pages.leagues_page(db, links, list_leagues(db)))


@router.get("/leagues/{league}")
def _league(
    request: Request,
    db: Db,
    links: SiteLinks,
    plan: ThePlan,
    visitor: Visitor,
    page: PageNumber = 1,
) -> Response:
    def html(plan: Plan, standings: Standings) -> str:
        me = visitor.entrant if visitor and plan.league.options.competition else None
        own = [n for n, who in owners(db, plan.league.id).items() if who == me.id] if me else []
        return pages.league_page(db, links, plan, standings, own=own, page=page)

    return _with_standings(request, db, plan, html)


def _with_standings(
    request: Request, db: Database, plan: Plan, page: Callable[[Plan, Standings], str]
) -> Response:
    if plan.league.options.competition == "challenge":
        # It is unrated, so it has no standings.
        return RedirectResponse(f"/competition/challenges/{plan.league.id}", 303)
    refresh = Refresh(request, db, plan.league.id)
    if refresh.unchanged:
        return refresh.unchanged
    standings = current_standings(db, plan)
    # A bot may have joined meanwhile, and the standings would then name it.
    plan = plan_by_id(db, plan.league.id)
    lagging = standings.played < summarize(db, plan).played
    return refresh.answer(page(plan, standings), lagging)


@router.get("/leagues/{league}/rules")
def _league_rules(links: SiteLinks, plan: ThePlan) -> str:
    return pages.league_rules_page(links, plan)


@router.get("/leagues/{league}/bots/{position}")
def _bot(
    request: Request, db: Db, links: SiteLinks, plan: ThePlan, position: ThePosition
) -> Response:
    return _with_standings(request, db, plan, partial(pages.bot_page, db, links, bot=position))


@router.get("/leagues/{league}/matches")
def _matches(
    request: Request,
    db: Db,
    links: SiteLinks,
    plan: ThePlan,
    wanted: TheFilter,
    page: PageNumber = 1,
) -> Response:
    refresh = Refresh(request, db, plan.league.id)
    if refresh.unchanged:
        return refresh.unchanged
    return refresh.answer(pages.matches_page(db, links, plan.league.id, wanted, page))


@router.get("/matches/{match}")
def _match(db: Db, links: SiteLinks, found: TheMatch, visitor: Visitor) -> str:
    plan, match = found
    own = readable_entries(db, visitor, plan.league.id) if visitor else []
    return pages.match_page(db, links, plan, match, own)


@router.get("/matches/{match}/mirror")
def _side_by_side(
    db: Db, links: SiteLinks, found: TheMatch, visitor: Visitor, deal: int | None = None
) -> str:
    plan, match = found
    own = readable_entries(db, visitor, plan.league.id) if visitor else []
    return side_by_side_page(db, links, plan, match, deal, own)


@router.get("/rules")
def _rules(links: SiteLinks) -> str:
    return rules_page(links, "/play/rules")


@router.get("/how-to-play")
def _how_to_play(links: SiteLinks) -> str:
    return how_to_play_page(links, "/play/rules")


@router.get("/api")
def _api(request: Request, links: SiteLinks) -> str:
    return api_page(links, request.app.openapi(), request.app.openapi_url)
