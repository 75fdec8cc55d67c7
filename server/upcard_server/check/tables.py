"""The matches of a check, in which the check itself plays the other seat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

from upcard.games import Move
from upcard.games.base import AnyState, Points
from upcard.games.hurricane import HurricaneState
from upcard.games.sixty_six import SixtySixMove
from upcard.v1 import referee_pb2 as pb
from upcard.wire.games import MOVE_BYTES
from upcard.wire.turns import TurnWriter
from upcard_server.errors import RefereeError
from upcard_server.referee import responses
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms

Policy = Callable[[AnyState], Sequence[Move]]
"""The moves that the check chooses among, at random."""

# Field 1000 as a number, 1001 as bytes, 1002 in 64 bits and 1003 in 32: every wire type.
_UNKNOWN_FIELDS = b"\xc0\x3e\x07" + b"\xca\x3e\x03new" + b"\xd1\x3e12345678" + b"\xdd\x3e1234"
_UNKNOWN_VALUE = 99


def plain_moves(state: AnyState) -> Sequence[Move]:
    """Neither closing nor emptying the table, which have steps of their own."""
    legal = state.legal_moves()
    if isinstance(state, HurricaneState):
        size = len(state.table)
        return [m for m in legal if len(m.takes) < size] or legal
    return [m for m in legal if not (isinstance(m, SixtySixMove) and m.close)]


class CheckTable(Table):
    """A match with the bot in `seat`."""

    def __init__(self, terms: Terms, match_id: int, round_: int, seat: int) -> None:
        super().__init__(terms, match_id, match_id, round_, self._announce_deal)
        self.seat = seat
        self.pending: list[bytes] = []
        """Serialized responses that the bot has yet to be sent."""
        self.times: list[float] = []
        """The seconds that each of the bot's answers took."""
        self.from_the_future = False
        """Whether its turns carry fields that this release does not have."""
        self._random = Random(round_)

    @property
    def decider(self) -> bool:
        """Whether this deal is a decider."""
        return self._sheet.decider

    def charge(self, seconds: float) -> bool:
        self.times.append(seconds)
        return super().charge(seconds)

    def turn(self) -> bytes:
        data = super().turn()
        if not self.from_the_future:
            return data
        turn = pb.Turn.FromString(data)
        view = getattr(turn, turn.WhichOneof("view") or "")
        for message in (turn, view, view.rules, *turn.history, *turn.legal_moves):
            message.MergeFromString(_UNKNOWN_FIELDS)
        return turn.SerializeToString()

    def play(self, policy: Policy = plain_moves) -> None:
        """Make one move for whichever seat is to move."""
        Table.turn(self)
        objection = self.answer(MOVE_BYTES[self._random.choice(policy(self.state))])
        if objection:
            raise RefereeError(f"the check made an illegal move: {objection}")

    def reach_bot(self) -> bool:
        """Play the other seat until the bot is to move. False if the match ends first."""
        while not self.over and self.state.to_move != self.seat:
            self.play()
        return not self.over

    def result(self) -> bytes:
        """The response that ends the match. One cut short reads as the opponent's forfeit."""
        score, winner = self._sheet.score, self._sheet.winner if self.over else self.seat
        verdicts = {self.seat: pb.VERDICT_WIN, None: pb.VERDICT_DRAW}
        result = pb.MatchResult(
            match_id=self.match_id,
            verdict=verdicts.get(winner, pb.VERDICT_LOSS),
            score=score[self.seat],
            opponent_score=score[1 - self.seat],
            forfeit=None if self.over else pb.FAULT_CRASH,
        )
        if not self.from_the_future:
            return pb.PlayResponse(match_results=[result]).SerializeToString()
        for field in ("verdict", "forfeit"):
            setattr(result, field, _UNKNOWN_VALUE)
        result.MergeFromString(_UNKNOWN_FIELDS)
        return pb.PlayResponse(match_results=[result]).SerializeToString() + _UNKNOWN_FIELDS

    def _announce_deal(self, writer: TurnWriter, points: Points) -> None:
        self.pending.append(responses.deal_result(writer, self.seat, points))
