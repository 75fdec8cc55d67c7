"""Writes the turns of one deal: the only place that decides what a bot is shown."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from upcard.games import Move
from upcard.games.base import AnyGame, AnyState
from upcard.games.match import Scoresheet
from upcard.match import Match
from upcard.v1 import referee_pb2 as pb
from upcard.wire.codec import Memo, embedder, fixed32, fixed32_tag, headers, template, values
from upcard.wire.games import ENGINES, MOVE_BYTES

if TYPE_CHECKING:
    from upcard.plugins.plugin import PluginState

MAX_TURN_BYTES = 200_000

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

_TURNS, _ID_TAG = headers(pb.PlayResponse, "turns"), fixed32_tag(pb.Turn, "id")
_before_id = Memo[int, bytes](lambda size: _TURNS[len(_ID_TAG) + 4 + size] + _ID_TAG).__getitem__
_as_deal_result = embedder(pb.PlayResponse, "deal_results")


def turn_response(turn_id: int, rest: bytes) -> bytes:
    """The serialized `PlayResponse` with one turn, from its id and what a `TurnWriter` wrote."""
    return _before_id(len(rest)) + fixed32(turn_id) + rest


def deal_response(writer: TurnWriter, seat: int, points: tuple[int, int]) -> bytes:
    """The serialized `PlayResponse` on how the writer's deal ended, for one seat."""
    return _as_deal_result(writer.result(seat, points))


class TurnWriter:
    """Serializes turns from the scoresheet, the public history and one seat's view."""

    def __init__(self, sheet: Scoresheet, match_id: int, move_time_ms: int) -> None:
        engine, game, score = ENGINES[type(sheet.game)], sheet.game.base, sheet.score
        self._encode_view, self._view_header = engine.encode_view, engine.view_headers.__getitem__
        self._history = b""
        self._match_id, self._deal = match_id, sheet.deals + 1
        start, deal, dealer, decider = _TURN_IDS[match_id], self._deal, sheet.dealer, sheet.decider
        self._heads = (
            start + _HEADS[game, 0, deal, dealer, score[0], score[1], decider, move_time_ms],
            start + _HEADS[game, 1, deal, dealer, score[1], score[0], decider, move_time_ms],
        )

    @classmethod
    def for_deal(cls, match: Match, *, match_id: int, move_time_ms: int) -> TurnWriter:
        """A writer for the deal that the match has just dealt."""
        if type(match.game) in ENGINES:
            return TurnWriter(match._sheet, match_id, move_time_ms)
        return GenericTurnWriter(match, match_id, move_time_ms)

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


class GenericTurnWriter(TurnWriter):
    """The same for a plug-in game, in which each seat has a history of its own."""

    def __init__(self, match: Match, match_id: int, move_time_ms: int) -> None:
        self._state = cast("PluginState", match.state)
        self._match_id, self._deal, score = match_id, len(match.deals), match.score
        first, second = (
            pb.Turn(
                match_id=match_id,
                game=match.game.base,
                seat=seat,
                deal=self._deal,
                dealer=match.deals[-1].dealer,
                decider=match.decider,
                move_time_ms=move_time_ms,
                **_signed("score", score, seat),
            ).SerializeToString()
            for seat in (0, 1)
        )
        self._heads = first, second

    def played(self, seat: int, move: Move) -> None:
        """The state keeps the histories, since only it knows what each seat saw."""

    def turn(self, state: AnyState, legal: list[Any], reserve_ms: int, seed: bytes) -> bytes:
        seat = state.to_move
        head = self._heads[seat] + _reserve_and_seed_tag(reserve_ms) + seed
        view = pb.Turn(generic=self._view(seat)).SerializeToString()
        return self._within_limit([head, *self._seen(seat), *map(_legal, legal), view])

    def result(self, seat: int, points: tuple[int, int]) -> bytes:
        head = pb.DealResult(
            match_id=self._match_id,
            deal=self._deal,
            seat=seat,
            generic=self._view(seat),
            **_signed("points", points, seat),
        )
        return self._within_limit([head.SerializeToString(), *self._seen(seat)])

    def _seen(self, seat: int) -> list[bytes]:
        return [_HISTORY[mover](move) for mover, move in self._state.seen[seat]]

    def _view(self, seat: int) -> pb.GenericView:
        text = json.dumps(self._state.view(seat), separators=(",", ":"))
        return pb.GenericView(json=text)

    def _within_limit(self, parts: list[bytes]) -> bytes:
        data = b"".join(parts)
        if len(data) > MAX_TURN_BYTES:
            raise self._state.game.blaming.error(
                f"a turn's view, history and legal moves take over {MAX_TURN_BYTES:,} bytes. "
                "Make them shorter"
            )
        return data


def scores(game: AnyGame, score: tuple[int, int], seat: int) -> dict[str, Any]:
    """The fields of a `MatchResult` that give the score, for one seat."""
    if type(game) in ENGINES:
        return {"score": score[seat], "opponent_score": score[1 - seat]}
    return _signed("score", score, seat)


def _signed(field: str, figures: tuple[int, int], seat: int) -> dict[str, Any]:
    """A message's four fields for the seats' `score` or `points`, which may be below 0."""
    own, other = figures[seat], figures[1 - seat]
    return {
        field: max(own, 0),
        f"opponent_{field}": max(other, 0),
        f"signed_{field}": own,
        f"signed_opponent_{field}": other,
    }
