"""Says in one line why each of a league's bots failed to start."""

from __future__ import annotations

import re

from upcard_server.records import Reason
from upcard_server.results.standings import Standings
from upcard_server.store.database import Database
from upcard_server.store.models import Record

_LENGTH = 300
# How Python, rustc, tsc, javac and go word an error.
_TELLING = re.compile(r"(?i)error(\[\w+\]| TS\d+)?: |\.java:\[|:\d+:\d+: ")


def start_problems(db: Database, league_id: int, table: Standings) -> dict[int, str]:
    """By position, for those that ever failed to: the cause of the first time."""
    first: dict[int, int] = {}
    for group in sorted(table.forfeits, key=lambda group: group.first_number):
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
