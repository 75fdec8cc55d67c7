"""Gives a turn in the protocol's JSON, with all that a port of the rules needs to check itself."""

from __future__ import annotations

import json
from functools import lru_cache, partial
from typing import Any

from google.protobuf.json_format import MessageToDict

from upcard.games import Move
from upcard.games.base import AnyGame
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard.wire.games import ENGINES, MOVE_BYTES
from upcard_server.referee.recorded_turns import StoredTurn

_as_json = partial(MessageToDict, preserving_proto_field_name=True)


def turn_fields(stored: StoredTurn, move: Move) -> dict[str, Any]:
    """The turn, its answer, and what came of it. The table must still stand at that turn."""
    match = stored.table.match
    after = match.state.copy()
    after.apply(move)
    return {
        "deck": [*map(str, match.deals[-1].deck)],
        "turn": _turn(stored),
        "answer": _move(MOVE_BYTES[move]),
        "view_after": _view(match.game, after.view(stored.seat)),
        "next_seat": None if after.outcome else after.to_move,
    }


def _turn(stored: StoredTurn) -> dict[str, Any]:
    """Protobuf writes JSON slowly, and most of a turn is moves that other turns have too."""
    message, raw = stored.message, raw_messages.Turn.FromString(stored.data)
    del message.history[:], message.legal_moves[:]
    turn = _as_json(message)
    if raw.history:
        turn["history"] = [*map(_played, raw.history)]
    turn["legal_moves"] = [*map(_move, raw.legal_moves)]
    return turn


# Rows share what these two return, so nothing may change it.
@lru_cache(4096)
def _move(data: bytes) -> dict[str, Any]:
    return _as_json(pb.Move.FromString(data))


@lru_cache(4096)
def _played(data: bytes) -> dict[str, Any]:
    return _as_json(pb.PlayedMove.FromString(data))


def _view(game: AnyGame, view: Any) -> dict[str, Any]:
    """As a turn that has nothing else."""
    engine = ENGINES.get(type(game))
    if engine is None:
        text = json.dumps(view, separators=(",", ":"))
        return _as_json(pb.Turn(generic=pb.GenericView(json=text)))
    data = engine.encode_view(view)
    return _as_json(pb.Turn.FromString(engine.view_headers[len(data)] + data))
