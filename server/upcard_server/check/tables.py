"""The matches of a check, in which the check itself plays the other seat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

from upcard.games import Move
from upcard.games.base import AnyState, Points
from upcard.v1 import referee_pb2 as pb
from upcard.wire.games import MOVE_BYTES
from upcard.wire.turns import TurnWriter, scores
from upcard.wire.unknown_fields import future_result, future_turn
from upcard_server.errors import RefereeError
from upcard_server.referee import responses
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms


class CheckTable(Table):
    """A match with the bot in `seat`."""

    def __init__(self, terms: Terms, match_id: int, round_: int, seat: int) -> None:
        super().__init__(terms, match_id, match_id, round_, self._announce_deal)
        self.seat = seat
        self.pending: list[bytes] = []
        """Serialized responses that the bot has yet to be sent."""
        self.from_the_future = False
        """Whether its turns carry fields that this release does not have."""
        self._random = Random(round_)
        self._plain_moves = terms.rules.positions().plain_moves

    def turn(self) -> bytes:
        data = super().turn()
        return future_turn(data) if self.from_the_future else data

    def play(self, policy: Callable[[AnyState], Sequence[Move]] | None = None) -> None:
        """Make a random move, for either seat, of the policy's or else of the game's plain ones."""
        Table.turn(self)
        move = self._random.choice((policy or self._plain_moves)(self.state))
        objection = self.answer(MOVE_BYTES[move])
        if objection:
            raise RefereeError(f"the check made an illegal move: {objection}")

    def reach_bot(self) -> bool:
        """Play the other seat until the bot is to move. False if the match ends first."""
        while not self.over and self.state.to_move != self.seat:
            self.play()
        return not self.over

    def result(self) -> bytes:
        """The response that ends the match. One cut short reads as the opponent's forfeit."""
        score, outcome = self.match.score, self.match.outcome
        winner = outcome.winner if outcome else self.seat
        verdicts = {self.seat: pb.VERDICT_WIN, None: pb.VERDICT_DRAW}
        result = pb.MatchResult(
            match_id=self.match_id,
            verdict=verdicts.get(winner, pb.VERDICT_LOSS),
            **scores(self.match.game, score, self.seat),
            forfeit=None if self.over else pb.FAULT_CRASH,
        )
        if self.from_the_future:
            return future_result(result)
        return pb.PlayResponse(match_results=[result]).SerializeToString()

    def _announce_deal(self, writer: TurnWriter, points: Points) -> None:
        self.pending.append(responses.deal_result(writer, self.seat, points))
