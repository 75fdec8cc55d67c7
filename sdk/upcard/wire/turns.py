"""Writes the turns of one deal: the only place that decides what a bot is shown."""

from __future__ import annotations

from typing import Any

from upcard.games import Move
from upcard.games.base import AnyState
from upcard.games.match import Scoresheet
from upcard.v1 import referee_pb2 as pb
from upcard.wire.codec import Memo, values
from upcard.wire.games import ENGINES, move_message

_SEED_TAG = pb.Turn(seed=1).SerializeToString()[:-4]
_RESERVES = values(pb.Turn, "reserve_ms")
_LEGAL = Memo[Move, bytes](lambda m: pb.Turn(legal_moves=[move_message(m)]).SerializeToString())


def _history_entries(seat: int) -> Memo[Move, bytes]:
    def entry(move: Move) -> bytes:
        played = pb.PlayedMove(seat=seat, move=move_message(move))
        return pb.Turn(history=[played]).SerializeToString()

    return Memo(entry)


_HISTORY = (_history_entries(0), _history_entries(1))


class TurnWriter:
    """Serializes turns from the scoresheet, the public history and one seat's view."""

    def __init__(self, sheet: Scoresheet, match_id: int, move_time_ms: int) -> None:
        self._engine = ENGINES[type(sheet.game)]
        self._history = b""
        self._match_id, self._deal = match_id, sheet.deals + 1
        self._heads = [
            pb.Turn(
                match_id=match_id,
                game=sheet.game.name,
                seat=seat,
                deal=self._deal,
                dealer=sheet.dealer,
                score=sheet.score[seat],
                opponent_score=sheet.score[1 - seat],
                decider=sheet.decider,
                move_time_ms=move_time_ms,
            ).SerializeToString()
            for seat in (0, 1)
        ]

    def played(self, seat: int, move: Move) -> None:
        """Add a move to the history."""
        self._history += _HISTORY[seat][move]

    def turn(self, state: AnyState, legal: list[Any], reserve_ms: int, seed: bytes) -> bytes:
        """The serialized `Turn` for the seat to move, but for its id. The seed is four bytes."""
        seat, engine = state.to_move, self._engine
        view = engine.encode_view(state.view(seat))
        return b"".join(
            (
                self._heads[seat],
                _RESERVES[reserve_ms],
                _SEED_TAG,
                seed,
                self._history,
                *map(_LEGAL.__getitem__, legal),
                engine.view_headers[len(view)],
                view,
            )
        )

    def result(self, seat: int, points: tuple[int, int]) -> bytes:
        """The serialized `DealResult` for the seat."""
        head = pb.DealResult(
            match_id=self._match_id,
            deal=self._deal,
            seat=seat,
            points=points[seat],
            opponent_points=points[1 - seat],
        )
        return head.SerializeToString() + self._history
