"""Decides which match pays for the time that a bot has taken.

The referee sees only the gaps between a bot's messages. While several turns are open, a long gap
may be the work of any of them: a quick answer can be stuck behind a slow one. So a reserve pays
only for a gap in which its turn was the only one open. Any other overrun is held against the
likely matches as doubt, and a match with much of that is asked alone, where its time is certain.

A bot that answers many turns at once asks for a shared clock, which looks at no single gap.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from math import ceil
from typing import Protocol

GATHER_MS = 5
"""What a gap may take beyond the clock while several turns are open, for answers to gather."""
BATCH_SHARE = 0.25
"""How much of its reserve a match may have used and still be asked in batches. With none, a move
time of a few milliseconds would end all batching."""


class MatchClock:
    """One seat's time in one match."""

    __slots__ = ("_slack_ms", "alone", "move_time_ms", "reserve_ms", "slowest", "spent")

    def __init__(self, *, move_time_ms: int, reserve_ms: int) -> None:
        self.move_time_ms = move_time_ms
        self.spent = self.slowest = 0.0
        """Seconds, for the record. A gap counts for the answer that ends it."""
        self.refill(reserve_ms)

    def refill(self, reserve_ms: int) -> None:
        """Give it the whole reserve, with no doubt against it."""
        self.reserve_ms, self._slack_ms = reserve_ms, reserve_ms * BATCH_SHARE
        self.alone = False
        """Whether its turns must be sent with no others open."""

    def doubt(self, overrun_ms: int) -> None:
        """Note an overrun that may have been this match's."""
        self._slack_ms -= overrun_ms
        self.alone = self._slack_ms < 0

    def pay(self, overrun_ms: int) -> None:
        """Take an overrun that was this match's out of the reserve."""
        self.reserve_ms -= overrun_ms
        self.doubt(overrun_ms)


class Timed(Protocol):
    """An open turn."""

    @property
    def clock(self) -> MatchClock:
        """That of the seat to move."""


class BatchClock:
    """Times turns that were sent together. The caller takes each out of `owed` once answered."""

    def __init__(self, owed: Mapping[int, Timed]) -> None:
        self._owed = owed
        self._carried_ms = 0

    def richest(self) -> MatchClock:
        """The open clock with the most reserve. The bot may be at work on any of its turns."""
        return max((turn.clock for turn in self._owed.values()), key=lambda c: c.reserve_ms)

    def expired(self, seconds: float) -> bool:
        """Whether a gap is too long for any one of the open turns."""
        clock, gather_ms = self.richest(), GATHER_MS if len(self._owed) > 1 else 0
        return round(seconds * 1000) > clock.move_time_ms + clock.reserve_ms + gather_ms

    def allowance(self) -> str:
        """What the bot had, for a timeout's detail."""
        clock = self.richest()
        move_time, reserve = clock.move_time_ms / 1000, clock.reserve_ms / 1000
        return f"{move_time:g} s for the move and {reserve:g} s of reserve"

    def charge(self, seconds: float, turn_ids: Iterator[int]) -> bool:
        """Account for the gap before a message that answers these turns. False if it came late.

        The first of them must be open.
        """
        owed = self._owed
        first = owed[next(turn_ids)].clock
        first.spent += seconds
        first.slowest = max(first.slowest, seconds)
        if self._carried_ms:
            first.doubt(self._carried_ms)
            self._carried_ms = 0
        overrun_ms = round(seconds * 1000) - first.move_time_ms
        if overrun_ms <= 0:
            return True
        if self.expired(seconds):
            return False
        if len(owed) == 1:
            first.pay(overrun_ms)
            return True
        # The slow turn is answered in this message, or else it is the next to be.
        first.doubt(overrun_ms)
        for turn_id in owed.keys() & turn_ids:
            owed[turn_id].clock.doubt(overrun_ms)
        self._carried_ms = overrun_ms
        return True


class SharedClock:
    """Times several turns as one, up to the last answer: they have all their time together.

    So it cannot matter into how many responses, calls and requests they are cut.
    """

    def __init__(self, owed: Mapping[int, Timed]) -> None:
        self._clocks = {turn_id: turn.clock for turn_id, turn in owed.items()}
        self._move_time_ms = sum(clock.move_time_ms for clock in self._clocks.values())
        self._reserve_ms = sum(clock.reserve_ms for clock in self._clocks.values())
        self._used = 0.0
        self._doubted_ms = 0

    def expired(self, seconds: float) -> bool:
        """Whether this gap uses up all that is left."""
        limit_ms = self._move_time_ms + self._reserve_ms + GATHER_MS
        return round((self._used + seconds) * 1000) > limit_ms

    def allowance(self) -> str:
        """What the bot had, for a timeout's detail."""
        move_time, reserve = self._move_time_ms / 1000, self._reserve_ms / 1000
        used = f", and had used {self._used:.3f} s before" if self._used else ""
        return f"{move_time:g} s for {len(self._clocks)} moves and {reserve:g} s of reserve{used}"

    def charge(self, seconds: float, turn_ids: Iterator[int]) -> bool:
        """As `BatchClock.charge`. The time, and any overrun, is split evenly."""
        clocks = self._clocks
        answered = clocks.keys() & turn_ids
        share = seconds / len(answered)
        for turn_id in answered:
            clock = clocks[turn_id]
            clock.spent += share
            if share > clock.slowest:
                clock.slowest = share
        if self.expired(seconds):
            return False
        self._used += seconds
        overrun_ms = ceil((round(self._used * 1000) - self._move_time_ms) / len(clocks))
        if overrun_ms > self._doubted_ms:
            for clock in clocks.values():
                clock.doubt(overrun_ms - self._doubted_ms)
            self._doubted_ms = overrun_ms
        return True
