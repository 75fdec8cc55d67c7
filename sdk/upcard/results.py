"""What a bot is told when a deal or a match ends."""

from __future__ import annotations

from typing import Any, NamedTuple

from upcard.games import PlayedMove
from upcard.v1 import referee_pb2 as pb
from upcard.wire.games import PLAYED, read_generic


class DealResult(NamedTuple):
    """How a deal ended. The points are what it added to each match score."""

    match_id: int
    deal: int
    seat: int
    points: int
    opponent_points: int
    history: list[PlayedMove]


class GenericDealResult(DealResult):
    """How a deal of a plug-in game ended."""

    view: Any
    """What your seat may know now, such as a showdown."""


class MatchResult(NamedTuple):
    """How a match ended."""

    match_id: int
    verdict: str
    """One of "win", "draw" and "loss"; or "dropped", if a plug-in game has raised an error."""
    score: int
    opponent_score: int
    forfeit: str | None
    """The reason, such as "timeout", if the loser forfeited."""
    detail: str
    """What went wrong, if the forfeit was yours."""


def deal_result(message: Any) -> DealResult:
    """Read a `DealResult` message."""
    history = [PLAYED[entry] for entry in message.history]
    points = (
        message.points or message.signed_points,
        message.opponent_points or message.signed_opponent_points,
    )
    fields = message.match_id, message.deal, message.seat, *points, history
    if not message.generic:
        return DealResult(*fields)
    result = GenericDealResult(*fields)
    result.view = read_generic(message.generic)
    return result


def match_result(message: Any) -> MatchResult:
    """Read a `MatchResult` message."""
    return MatchResult(
        message.match_id,
        _word(pb.Verdict, message.verdict),
        message.score or message.signed_score,
        message.opponent_score or message.signed_opponent_score,
        _word(pb.Fault, message.forfeit) if message.forfeit else None,
        message.detail,
    )


def _word(enum: Any, number: int) -> str:
    """An enum value's name without its prefix, or "other" for one from a later release."""
    if number not in enum.values():
        return "other"
    return str(enum.Name(number)).partition("_")[2].lower()
