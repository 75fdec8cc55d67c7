"""Writes the turns of one deal: the only place that decides what a bot is shown."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from upcard.games import Move
from upcard.games.base import AnyState
from upcard.games.match import Scoresheet
from upcard.v1 import referee_pb2 as pb
from upcard.wire.codec import Memo, embedder, fixed32_tag, template, values
from upcard.wire.games import ENGINES, MOVE_BYTES

_SEED_TAG = fixed32_tag(pb.Turn, "seed")
_TURN_IDS, _RESULT_IDS = values(pb.Turn, "match_id"), values(pb.DealResult, "match_id")
_HEADS = template(pb.Turn, "game seat deal dealer score opponent_score decider move_time_ms")
_RESULTS = template(pb.DealResult, "deal seat points opponent_points")

_reserve_and_seed_tag = Memo[int, bytes](
    lambda reserve_ms: pb.Turn(reserve_ms=reserve_ms).SerializeToString() + _SEED_TAG
).__getitem__
_as_legal, _as_history = embedder(pb.Turn, "legal_moves"), embedder(pb.Turn, "history")
_as_played = embedder(pb.PlayedMove, "move")
_legal = Memo[Move, bytes](lambda move: _as_legal(MOVE_BYTES[move])).__getitem__


def _history_entries(seat: int) -> Callable[[Move], bytes]:
    who = pb.PlayedMove(seat=seat).SerializeToString()
    return Memo[Move, bytes](lambda m: _as_history(who + _as_played(MOVE_BYTES[m]))).__getitem__


_HISTORY = (_history_entries(0), _history_entries(1))


class TurnWriter:
    """Serializes turns from the scoresheet, the public history and one seat's view."""

    def __init__(self, sheet: Scoresheet, match_id: int, move_time_ms: int) -> None:
        engine, game, score = ENGINES[type(sheet.game)], sheet.game.name, sheet.score
        self._encode_view, self._view_header = engine.encode_view, engine.view_headers.__getitem__
        self._history = b""
        self._match_id, self._deal = match_id, sheet.deals + 1
        deal, last = (self._deal, sheet.dealer), (sheet.decider, move_time_ms)
        self._heads = [
            _TURN_IDS[match_id] + _HEADS[(game, seat, *deal, score[seat], score[1 - seat], *last)]
            for seat in (0, 1)
        ]

    def played(self, seat: int, move: Move) -> None:
        """Add a move to the history."""
        self._history += _HISTORY[seat](move)

    def turn(self, state: AnyState, legal: list[Any], reserve_ms: int, seed: bytes) -> bytes:
        """The serialized `Turn` for the seat to move, but for its id. The seed is four bytes."""
        seat = state.to_move
        view = self._encode_view(state.view(seat))
        return b"".join(
            [
                self._heads[seat],
                _reserve_and_seed_tag(reserve_ms),
                seed,
                self._history,
                *map(_legal, legal),
                self._view_header(len(view)),
                view,
            ]
        )

    def result(self, seat: int, points: tuple[int, int]) -> bytes:
        """The serialized `DealResult` for the seat."""
        head = _RESULTS[self._deal, seat, points[seat], points[1 - seat]]
        return _RESULT_IDS[self._match_id] + head + self._history
