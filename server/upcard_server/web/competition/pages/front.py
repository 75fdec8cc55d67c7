"""The competition's public pages."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import lru_cache

from fastapi import Request
from fastapi.responses import Response
from markupsafe import Markup

from upcard_server.competition.entrants import Caller
from upcard_server.competition.final_progress import final_progress
from upcard_server.competition.leaderboard import leaderboard
from upcard_server.competition.next_step import next_step
from upcard_server.competition.podium import podium
from upcard_server.competition.results import Result, public_results
from upcard_server.competition.starter_zips import accepted_languages
from upcard_server.competition.state import CompetitionState
from upcard_server.competition.wheel import wheel_name
from upcard_server.store.database import Database
from upcard_server.store.models import now
from upcard_server.text import printable
from upcard_server.web.competition import access, answers
from upcard_server.web.competition.pacing import Pacing
from upcard_server.web.competition.pages.guides import GUIDES
from upcard_server.web.competition.pages.layout import Render, page_router
from upcard_server.web.context import Db, SiteLinks
from upcard_server.web.game_rules import game_rules_page
from upcard_server.web.markdown import text_html
from upcard_server.web.paging import Paging

router = page_router()


@router.get("")
def _front(
    request: Request,
    db: Db,
    html: Render,
    competition: access.TheCompetition,
    caller: access.Visitor,
) -> Response:
    return _paced(request, lambda: _front_page(db, html, competition, caller))


def _paced(request: Request, page: Callable[[], str]) -> Response:
    pacing: Pacing = request.app.state.pacing
    return pacing.answer(request, page)


def _front_page(
    db: Database, html: Callable[..., str], competition: CompetitionState, caller: Caller | None
) -> str:
    board, final_id = leaderboard(db, competition), competition.final_id
    shown = leaderboard(db, competition, "final") if competition.phase == "final" else board
    step, me = next_step(db, competition, caller, board), caller.entrant if caller else None
    ended = competition.phase == "finished"
    return html(
        "competition/front.html",
        now=now(),
        description=_description(competition.settings.description),
        board=board,
        shown=shown,
        step=step,
        entrant=answers.entrant(db, me) if me and step == "first upload" else None,
        progress=final_progress(db, final_id, shown) if final_id else None,
        podium=podium(db, final_id, board) if final_id and ended else None,
        languages=accepted_languages(competition.settings),
        wheel=wheel_name(),
        python="{}.{}".format(*sys.version_info),
        guides=GUIDES,
    )


@lru_cache(1)
def _description(text: str) -> Markup:
    return Markup(text_html(printable(text), top=2))


@router.get("/leaderboard")
def _leaderboard(
    request: Request,
    db: Db,
    html: Render,
    competition: access.TheCompetition,
    page: access.Page = 1,
) -> Response:
    def table() -> str:
        final = leaderboard(db, competition, "final") if competition.phase == "final" else None
        board = leaderboard(db, competition)
        paging = Paging.of(len(board.rows), page)
        return html("competition/standings.html", board=board, final=final, paging=paging)

    return _paced(request, table)


@router.get("/rules")
def _rules(competition: access.TheCompetition, links: SiteLinks) -> str:
    settings = competition.settings
    return game_rules_page(links, settings.specs, settings.name)


@router.get("/results.csv")
def _results(db: Db) -> Response:
    return answers.results_csv(public_results(db), Result)
