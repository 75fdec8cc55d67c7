"""The match record: the only truth, from which ratings, replays and audits are derived."""

from __future__ import annotations

import json
import zlib
from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    """Why a match was forfeited."""

    ILLEGAL = "illegal"
    TIMEOUT = "timeout"
    CRASH = "crash"
    PROTOCOL = "protocol"
    NO_START = "no_start"
    MEMORY = "memory"


_FIX_MARK = "\nFix: "


class Explanation(NamedTuple):
    """The two parts of a forfeit's detail, whose last line is the fix if one is known."""

    happened: str
    fix: str = ""

    def __str__(self) -> str:
        # What happened quotes a bot, whose own words must not pass for a fix.
        happened = self.happened.replace(_FIX_MARK, "\n Fix: ")
        return happened + _FIX_MARK + self.fix if self.fix else happened

    @classmethod
    def of(cls, detail: str) -> Explanation:
        """The reverse of `str`."""
        happened, _, fix = detail.partition(_FIX_MARK)
        return cls(happened, fix)


class Forfeit(NamedTuple):
    """A match lost by a bot's fault, with the evidence."""

    seat: int
    reason: Reason
    detail: str
    """What happened, and perhaps the fix: see `Explanation`."""
    turn: bytes = b""
    """The serialized turn that the bot owed an answer to, if there was one."""
    log: str = ""
    """What the bot had printed by then, capped."""


class DealRecord(NamedTuple):
    """One deal, in notation. It is cut short if the match was forfeited."""

    dealer: int
    deck: str
    seats: list[int]
    moves: list[str]
    points: tuple[int, int]


def pack_deals(deals: list[DealRecord]) -> bytes:
    """The stored form: compressed JSON, with a `DealRecord`'s fields in order."""
    return zlib.compress(json.dumps(deals, separators=(",", ":")).encode(), 1)


def unpack_deals(data: bytes) -> list[DealRecord]:
    """The reverse of `pack_deals`. Raises `ValueError` if the bytes are damaged."""
    try:
        return [
            DealRecord(dealer, deck, seats, moves, tuple(points))
            for dealer, deck, seats, moves, points in json.loads(zlib.decompress(data))
        ]
    except (zlib.error, TypeError) as error:
        raise ValueError(str(error)) from None


Notes = dict[tuple[int, int], str]
"""What one seat wrote in a match, by deal and by move within the deal, both from 1. A note on the
turn that was forfeited has the number that its move would have had."""


def pack_notes(notes: Notes) -> bytes:
    """The stored form: compressed JSON, with a deal, a move and a text for each note."""
    rows = [[*place, text] for place, text in notes.items()]
    return zlib.compress(json.dumps(rows, ensure_ascii=False, separators=(",", ":")).encode(), 1)


def unpack_notes(data: bytes) -> Notes:
    """The reverse of `pack_notes`. Raises `ValueError` if the bytes are damaged."""
    try:
        return {(deal, move): str(text) for deal, move, text in json.loads(zlib.decompress(data))}
    except (zlib.error, TypeError) as error:
        raise ValueError(str(error)) from None


class Timing(NamedTuple):
    """One seat's use of the clock in one match. Times are in seconds."""

    moves: int
    total: float
    slowest: float


class MatchRecord(NamedTuple):
    """A finished match. Pairs are by seat."""

    number: int
    """Its place in the league's schedule, from 1."""
    round: int
    """Which decks it was played with."""
    winner: int | None
    score: tuple[int, int]
    timing: tuple[Timing, Timing]
    forfeit: Forfeit | None
    deals: bytes
    """See `pack_deals`."""
    notes: tuple[bytes, bytes] = (b"", b"")
    """See `pack_notes`. They are private, so a record that is read from the store has none."""
