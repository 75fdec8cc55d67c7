"""The standings that a teacher marks from, which say who handed in each bot."""

from __future__ import annotations

from collections.abc import Iterator

from upcard_server.results.rows import Standing
from upcard_server.results.standings import Standings
from upcard_server.results.start_problems import problems_of
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id


class Mark(Standing):
    """A standing with a local path, a bot's output and its student, which are never published."""

    source: str
    problem: str | None
    student: str | None


def marks(db: Database, league_id: int, standings: Standings) -> Iterator[Mark]:
    """The rows of `upcard standings`."""
    # Read now, since the standings may know of a bot that has just been added.
    entries, problems = plan_by_id(db, league_id).entries, problems_of(db, league_id, standings)
    for rating, row in zip(standings.ratings, standings.rows(), strict=True):
        entry, problem = entries[rating.bot], problems.get(rating.bot)
        yield Mark(**vars(row), source=entry.source, problem=problem, student=entry.student)
