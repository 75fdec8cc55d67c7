"""What a bot is told, each as a serialized `PlayResponse`. Joined, they merge into one."""

from __future__ import annotations

from upcard.games.base import AnyGame
from upcard.v1 import referee_pb2 as pb
from upcard.wire import turns
from upcard.wire.raw_messages import PROTOCOL_VERSION
from upcard_server.records import Explanation, MatchRecord, Reason
from upcard_server.referee.faults import Fault

turn = turns.turn_response
deal_result = turns.deal_response


def welcome(game: str, tables: int, *, shared_clock: bool = False) -> bytes:
    """The answer to a hello."""
    message = pb.Welcome(protocol_version=PROTOCOL_VERSION, game=game, tables=tables)
    message.shared_clock = shared_clock
    return pb.PlayResponse(welcome=message).SerializeToString()


def match_result(game: AnyGame, match_id: int, seat: int, record: MatchRecord) -> bytes:
    """How a match ended, for one seat."""
    verdicts = {seat: pb.VERDICT_WIN, None: pb.VERDICT_DRAW, 1 - seat: pb.VERDICT_LOSS}
    forfeit = record.forfeit
    result = pb.MatchResult(
        match_id=match_id,
        verdict=verdicts[record.winner],
        **turns.scores(game, record.score, seat),
        forfeit=_fault(forfeit.reason) if forfeit else None,
        # The detail may name cards in the offender's hand, or quote its log. Its fix is for the
        # author alone, since it may name files that the bot cannot see.
        detail=Explanation.of(forfeit.detail).happened
        if forfeit and forfeit.seat == seat
        else None,
    )
    return pb.PlayResponse(match_results=[result]).SerializeToString()


def match_dropped(match_id: int) -> bytes:
    """A match is over with no result. The game's error may name hidden cards, so it stays out."""
    detail = "the match was dropped, since the game has a fault. The host has been told"
    result = pb.MatchResult(match_id=match_id, verdict=pb.VERDICT_DROPPED, detail=detail)
    return pb.PlayResponse(match_results=[result]).SerializeToString()


def dismissal(fault: Fault) -> bytes:
    """The last word to a process that is at fault."""
    return _dismissal(pb.DISMISSAL_REASON_FAULT, fault.detail, _fault(fault.reason))


def _dismissal(reason: pb.DismissalReason, detail: str, fault: str | None = None) -> bytes:
    message = pb.Dismissal(reason=reason, fault=fault, detail=detail)
    return pb.PlayResponse(dismissal=message).SerializeToString()


def _fault(reason: Reason) -> str:
    return f"FAULT_{reason.name}"


FINISHED = _dismissal(pb.DISMISSAL_REASON_FINISHED, "all matches have been played")
STOPPED = _dismissal(pb.DISMISSAL_REASON_STOPPED, "play was stopped")
