"""Turns one sitting's records and game faults into events."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import count

from upcard_server.bots.bot import Bot
from upcard_server.bots.prepare import check_unchanged
from upcard_server.records import Forfeit, MatchRecord, Reason
from upcard_server.referee.game_fault import GameFault
from upcard_server.workers.events import Emit

_FAULTS_IN_FULL = 3
"""For one sitting. The others' decks and moves would only take up room."""


def fault_reporter(emit: Emit) -> Callable[[GameFault], None]:
    """Passes on the matches that the game drops."""
    faults = count(1)
    return lambda fault: emit(
        fault if next(faults) <= _FAULTS_IN_FULL else replace(fault, steps="")
    )


class VersionCheck:
    """Passes records on, unless they may be the work of a bot that was edited as it started."""

    def __init__(self, bots: list[Bot], emit: Emit) -> None:
        self._bots, self._emit = bots, emit
        self._first = True
        self._last_forfeit: Forfeit | None = None

    def __call__(self, record: MatchRecord) -> None:
        forfeit = record.forfeit
        died = forfeit is not None and forfeit.reason in (Reason.NO_START, Reason.CRASH)
        if self._first or (died and forfeit is not self._last_forfeit):
            for bot in self._bots:
                check_unchanged(bot)
        self._first, self._last_forfeit = False, forfeit
        self._emit(record)
