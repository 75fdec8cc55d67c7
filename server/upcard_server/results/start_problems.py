"""Standings for whoever holds the database: where each bot came from, and why it did not start."""

from __future__ import annotations

import re
from collections.abc import Iterator

from upcard_server.records import Reason
from upcard_server.results.rows import Standing
from upcard_server.results.standings import Standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id
from upcard_server.store.models import Record

_LENGTH = 300
# How Python, rustc, tsc, javac and go word an error.
_TELLING = re.compile(r"(?i)error(\[\w+\]| TS\d+)?: |\.java:\[|:\d+:\d+: ")


class LocalStanding(Standing):
    """A standing, with a local path and a bot's output, which are never published."""

    source: str
    problem: str | None


def local_rows(db: Database, league_id: int, standings: Standings) -> Iterator[LocalStanding]:
    """The rows of `upcard standings`."""
    # Read now, since the standings may know of a bot that has just been added.
    entries, problems = plan_by_id(db, league_id).entries, _problems(db, league_id, standings)
    for rating, row in zip(standings.ratings, standings.rows(), strict=True):
        source, problem = entries[rating.bot].source, problems.get(rating.bot)
        yield LocalStanding(**vars(row), source=source, problem=problem)


def _problems(db: Database, league_id: int, standings: Standings) -> dict[int, str]:
    """By position, for those that ever failed to start: the cause of the first time."""
    first: dict[int, int] = {}
    for group in sorted(standings.forfeits, key=lambda group: group.first_number):
        if group.reason == Reason.NO_START:
            first.setdefault(group.bot, group.first_number)
    problems = {}
    with db.reading() as session:
        for bot, number in first.items():
            record = session.get(Record, (league_id, number))
            problems[bot] = _one_line((record and record.forfeit_detail) or "it did not start")
    return problems


def _one_line(detail: str) -> str:
    """The cause, and the most telling line of the output that follows it."""
    cause, *output = detail.splitlines()
    output = [line.strip() for line in output if line.strip() and not line.startswith("$ ")]
    advice = [line for line in output if "`upcard sandbox`" in line]
    telling = advice or [line for line in output if _TELLING.search(line)] or output[-1:]
    return ": ".join([cause, *(line[:_LENGTH] for line in telling[:1])])
