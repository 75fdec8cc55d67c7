"""For whoever holds the database: why a bot in the standings did not run."""

from __future__ import annotations

import re

from upcard_server.records import Explanation, Reason
from upcard_server.results.standings import Standings
from upcard_server.store.database import Database
from upcard_server.store.models import Record

_LENGTH = 300
# How Python, rustc, tsc, javac and go word an error.
_TELLING = re.compile(r"(?i)error(\[\w+\]| TS\d+)?: |\.java:\[|:\d+:\d+: ")
_TRACEBACK = "Traceback (most recent call last):"


def problems_of(db: Database, league_id: int, standings: Standings) -> dict[int, str]:
    """By position: why a bot first failed to start, or else why it crashed, if the fix is known."""
    groups = [g for g in standings.forfeits if g.reason in (Reason.NO_START, Reason.CRASH)]
    groups.sort(key=lambda group: (group.reason != Reason.NO_START, group.first_number))
    problems: dict[int, str] = {}
    with db.reading() as session:
        for group in groups:
            if group.bot in problems:
                continue
            record = session.get(Record, (league_id, group.first_number))
            happened, fix = Explanation.of((record and record.forfeit_detail) or "it did not start")
            if fix:
                problems[group.bot] = f"{_one_line(happened).rstrip('.')}. Fix: {fix}"
            elif group.reason == Reason.NO_START:
                problems[group.bot] = _one_line(happened)
    return problems


def _one_line(detail: str) -> str:
    """The cause, and the most telling line of the output that follows it."""
    cause, *output = detail.split("\n")
    output = [line.strip() for line in output if line.strip() and not line.startswith("$ ")]
    advice = [line for line in output if "`upcard sandbox`" in line]
    # A compiler's first error is the one that matters, and the last of Python's.
    errors = [line for line in output if _TELLING.search(line)]
    errors = errors[::-1] if _TRACEBACK in output else errors
    telling = [] if _TELLING.search(cause) else advice or errors or output[-1:]
    return ": ".join([cause, *(line[:_LENGTH] for line in telling[:1])])
