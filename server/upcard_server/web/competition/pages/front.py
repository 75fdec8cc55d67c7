"""The competition's public pages."""

from __future__ import annotations

from collections.abc import Callable

from fastapi.responses import Response

from upcard_server.competition import state
from upcard_server.competition.leaderboard import leaderboard
from upcard_server.competition.results import Result, public_results
from upcard_server.store.database import Database
from upcard_server.web.competition import access, answers
from upcard_server.web.competition.pages.layout import Render, page_router
from upcard_server.web.context import Db, SiteLinks
from upcard_server.web.game_rules import game_rules_page

router = page_router()


@router.get("")
def _front(db: Db, html: Render) -> str:
    return front_page(db, html)


def front_page(db: Database, html: Callable[..., str]) -> str:
    """The competition's front page, which has the forms to join and to sign in."""
    return html("competition/front.html", board=leaderboard(db, state.required(db)))


@router.get("/rules")
def _rules(competition: access.TheCompetition, links: SiteLinks) -> str:
    settings = competition.settings
    return game_rules_page(links, settings.specs, settings.name)


@router.get("/results.csv")
def _results(db: Db) -> Response:
    return answers.results_csv(public_results(db), Result)
