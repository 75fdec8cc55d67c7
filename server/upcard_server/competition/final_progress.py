"""How far the final has got, and its latest matches."""

from __future__ import annotations

from typing import NamedTuple

from sqlmodel import col, select

from upcard_server.competition.leaderboard import Leaderboard, Row
from upcard_server.results.visibility import shows_every_deal
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id
from upcard_server.store.models import Match

LATEST = 6
_LOOKED_AT = 200


class Played(NamedTuple):
    """A match, with its bots by seat."""

    match: Match
    sides: tuple[Row, Row]


class Progress(NamedTuple):
    """The final at one moment."""

    played: int
    scheduled: int
    latest: list[Played]
    """The furthest along the schedule, one for each pairing. At the end, the leaders' first."""
    replays: bool
    """Whether their cards may be shown."""


def final_progress(db: Database, final_id: int, board: Leaderboard) -> Progress:
    """`board` has the final's rows. The matches of a bot that is not on it are left out."""
    plan = plan_by_id(db, final_id)
    rows = {row.position: row for row in board.rows if row.stage == "final"}
    query = select(Match).where(Match.league_id == final_id).order_by(col(Match.number).desc())
    latest: dict[tuple[str, frozenset[int]], Played] = {}
    with db.reading() as session:
        for match in session.exec(query.limit(_LOOKED_AT)):
            if match.bot0 in rows and match.bot1 in rows:
                pairing = match.game, frozenset((match.bot0, match.bot1))
                latest.setdefault(pairing, Played(match, (rows[match.bot0], rows[match.bot1])))
    shown = list(latest.values())
    if plan.league.finished_at:
        shown.sort(key=lambda played: sum(row.place or len(rows) for row in played.sides))
    played = board.standings["final"].played
    return Progress(played, plan.size, shown[:LATEST], shows_every_deal(db, plan.league))
