"""The pages about leagues, each a function that gives HTML, and their routes."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import asdict

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from sqlmodel import col, select

from upcard_server.errors import InputError
from upcard_server.league.live import current_standings
from upcard_server.league.secrecy import has_private_logs, is_revealed
from upcard_server.league.standings import Standings, totals
from upcard_server.store.browse import RESULTS, MatchFilter, find_matches, move_times
from upcard_server.store.database import Database
from upcard_server.store.leagues import LeagueSummary, Plan, list_leagues, read_plan
from upcard_server.store.tables import League, Log
from upcard_server.web.charts import History, interval_axis
from upcard_server.web.context import Db, Live
from upcard_server.web.links import Links
from upcard_server.web.manual import api_page, rules_page
from upcard_server.web.render import render

CROSSTABLE_BOTS = 12
CHART_BOTS = 6
FORFEIT_ROWS = 50
PAGE_SIZE = 50


def leagues_page(links: Links, leagues: Sequence[LeagueSummary]) -> str:
    """The leagues, newest first."""
    return render("leagues.html", links, section="Leagues", leagues=leagues[::-1])


def league_page(db: Database, links: Links, plan: Plan, table: Standings, **about: object) -> str:
    """The standings of each game. `about` is what a report adds about itself."""
    games = [
        (game, ratings, interval_axis(ratings), History.of(ratings[:CHART_BOTS]))
        for game, ratings in table.by_game().items()
    ]
    return render(
        "league.html",
        links,
        section="Leagues",
        plan=plan,
        table=table,
        games=games,
        totals=totals,
        by_opponent=lambda rating: {row[0]: row[1:] for row in rating.against},
        crossed=CROSSTABLE_BOTS,
        forfeit_rows=FORFEIT_ROWS,
        revealed=_shows_cards(db, links, plan),
        about=about,
    )


def bot_page(
    db: Database, links: Links, plan: Plan, table: Standings, bot: int, opponents: int | None = None
) -> str:
    """One bot's record against each opponent, or against so many of the nearest in rank."""
    games = []
    for game, ratings in table.by_game().items():
        ranks = {rating.bot: rating.rank for rating in ratings}
        if bot in ranks:
            own = ratings[ranks[bot] - 1]
            near = sorted(own.against, key=lambda row: abs(ranks[row[0]] - own.rank))[:opponents]
            games.append((game, own, ranks, sorted(near, key=lambda row: ranks[row[0]])))
    revealed, log = _shows_cards(db, links, plan), None
    private = has_private_logs(plan.league)
    if revealed and not private:
        logs = select(Log).where(Log.league_id == plan.league.id, Log.bot == bot, Log.text != "")
        with db.reading() as session:
            log = session.exec(logs.order_by(col(Log.id).desc()).limit(1)).first()
    return render(
        "bot.html",
        links,
        section="Leagues",
        plan=plan,
        entry=plan.entries[bot],
        games=games,
        totals=totals,
        times={row.game: row for row in move_times(db, plan.league.id, bot)},
        forfeits=[group for group in table.forfeits if group.bot == bot],
        revealed=revealed,
        log=log,
        private=private,
    )


def matches_page(db: Database, links: Links, plan: Plan, wanted: MatchFilter, page: int = 1) -> str:
    """One page of the matches that pass a filter."""
    rows, total = find_matches(db, plan.league.id, wanted, page, PAGE_SIZE)
    pages = max(1, math.ceil(total / PAGE_SIZE))
    if page > pages:
        raise InputError(f"There is no page {page}: this list ends at page {pages}.")
    return render(
        "list.html",
        links,
        section="Leagues",
        plan=plan,
        filters=asdict(wanted),
        rows=rows,
        total=total,
        page=page,
        pages=pages,
    )


def _shows_cards(db: Database, links: Links, plan: Plan) -> bool:
    # The plan may have been read just before the league finished.
    finished = plan.league.finished_at is not None
    return finished and links.export(plan.league.id) is not None and is_revealed(db, plan.league)


router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


@router.get("/")
def _leagues(db: Db, links: Live) -> str:
    return leagues_page(links, list_leagues(db))


@router.get("/rules")
def _rules(links: Live) -> str:
    return rules_page(links)


@router.get("/api")
def _api(request: Request, links: Live) -> str:
    return api_page(links, request.app.openapi(), request.app.openapi_url)


@router.get("/leagues/{league}")
def _league(db: Db, links: Live, league: str) -> str:
    plan = _plan(db, league)
    table = current_standings(db, plan)
    # A bot may have joined meanwhile, and the standings would then name it.
    return league_page(db, links, _plan(db, league), table)


@router.get("/leagues/{league}/bots/{bot}")
def _bot(db: Db, links: Live, league: str, bot: str) -> str:
    table = current_standings(db, _plan(db, league))
    plan = _plan(db, league)
    return bot_page(db, links, plan, table, _position(plan, bot))


@router.get("/leagues/{league}/matches")
def _matches(
    db: Db,
    links: Live,
    league: str,
    game: str = "",
    bot: str = "",
    opponent: str = "",
    result: str = "",
    page: str = "1",
) -> str:
    plan = _plan(db, league)
    if game and game not in plan.league.games:
        raise InputError(f"This league's games are: {', '.join(plan.league.games)}.")
    if result and result not in RESULTS:
        raise InputError(f"A result is one of: {', '.join(RESULTS)}.")
    if not re.fullmatch(r"[1-9][0-9]{0,8}", page):
        raise InputError("A page is a whole number, from 1.")
    sides = [_position(plan, typed) if typed else None for typed in (bot, opponent)]
    if sides[0] is None and result in ("win", "loss"):
        # The form allows this. One side's win is the other's loss.
        result = "" if sides[1] is None else "loss" if result == "win" else "win"
        sides.reverse()
    wanted = MatchFilter(game or None, sides[0], sides[1], result or None)
    return matches_page(db, links, plan, wanted, int(page))


def _plan(db: Database, typed: str) -> Plan:
    found = re.fullmatch(r"[Ll]([0-9]{1,9})", typed)
    with db.reading() as session:
        if not found or session.get(League, int(found[1])) is None:
            raise InputError(f'There is no league "{typed[:40]}".')
        return read_plan(session, int(found[1]))


def _position(plan: Plan, typed: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", typed) or int(typed) >= len(plan.entries):
        raise InputError(f'{plan.league.name} has no bot number "{typed[:40]}".')
    return int(typed)
