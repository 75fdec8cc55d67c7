"""The addresses of the pages that only show something."""

from __future__ import annotations

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from upcard_server.results.cache import current_standings
from upcard_server.store.leagues import list_leagues, plan_by_id
from upcard_server.web import pages
from upcard_server.web.context import Db, SiteLinks
from upcard_server.web.lookup import PageNumber, TheFilter, TheMatch, ThePlan, ThePosition
from upcard_server.web.manual import api_page, how_to_play_page, rules_page

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


@router.get("/")
@router.get("/leagues")
def _leagues(db: Db, links: SiteLinks) -> str:
    return pages.leagues_page(db, links, list_leagues(db))


@router.get("/leagues/{league}")
def _league(db: Db, links: SiteLinks, plan: ThePlan) -> str:
    standings = current_standings(db, plan)
    # A bot may have joined meanwhile, and the standings would then name it.
    return pages.league_page(db, links, plan_by_id(db, plan.league.id), standings)


@router.get("/leagues/{league}/rules")
def _league_rules(links: SiteLinks, plan: ThePlan) -> str:
    return pages.league_rules_page(links, plan)


@router.get("/leagues/{league}/bots/{position}")
def _bot(db: Db, links: SiteLinks, plan: ThePlan, position: ThePosition) -> str:
    standings = current_standings(db, plan)
    return pages.bot_page(db, links, plan_by_id(db, plan.league.id), standings, position)


@router.get("/leagues/{league}/matches")
def _matches(
    db: Db, links: SiteLinks, plan: ThePlan, wanted: TheFilter, page: PageNumber = 1
) -> str:
    return pages.matches_page(db, links, plan.league.id, wanted, page)


@router.get("/matches/{match}")
def _match(db: Db, links: SiteLinks, found: TheMatch) -> str:
    return pages.match_page(db, links, *found)


@router.get("/rules")
def _rules(links: SiteLinks) -> str:
    return rules_page(links, "/play/rules")


@router.get("/how-to-play")
def _how_to_play(links: SiteLinks) -> str:
    return how_to_play_page(links, "/play/rules")


@router.get("/api")
def _api(request: Request, links: SiteLinks) -> str:
    return api_page(links, request.app.openapi(), request.app.openapi_url)
