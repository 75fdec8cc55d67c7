"""Where each rule engine's views and moves go in the protocol."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from google.protobuf.message import DecodeError, Message

from upcard.games import GAMES, Move, PlayedMove, View
from upcard.games.base import MAX_NOTATION as MAX_NOTATION
from upcard.games.base import AnyGame
from upcard.games.cards import MalformedMove
from upcard.games.hurricane import Hurricane, HurricaneMove, HurricaneView
from upcard.games.sixty_six import SixtySix, SixtySixMove, SixtySixView
from upcard.v1 import hurricane_pb2, sixty_six_pb2
from upcard.v1 import referee_pb2 as pb
from upcard.wire.codec import Decoder, Memo, as_fields, encoder, headers

# Room for any notation. `ANSWERS` keeps what it is asked, so padding must not get that far.
MAX_MOVE_BYTES = 1000


class EngineWire:
    """The wire form of one engine. `field` is its name in both `Turn.view` and `Move.kind`."""

    def __init__(self, field: str, view: type, view_message: type[Message], move: type) -> None:
        self.field, self.move_type = field, move
        self.encode_view = encoder(view, view_message)
        self.view_headers = headers(pb.Turn, field)
        self.decode_move: Decoder[Move] = Decoder(move)
        self._view_message = view_message
        self._view_decoder: Decoder[View] = Decoder(view)

    def decode_view(self, data: bytes) -> View:
        """The view in a serialized message."""
        return self._view_decoder(self._view_message.FromString(data))


ENGINES: dict[type, EngineWire] = {
    SixtySix: EngineWire("sixty_six", SixtySixView, sixty_six_pb2.SixtySixView, SixtySixMove),
    Hurricane: EngineWire("hurricane", HurricaneView, hurricane_pb2.HurricaneView, HurricaneMove),
}
BY_FIELD = {engine.field: engine for engine in ENGINES.values()}
_BY_MOVE = {engine.move_type: engine for engine in ENGINES.values()}


def move_message(move: Move | str) -> pb.Move:
    """The message for a move, or for a bot's text."""
    if isinstance(move, str):
        return pb.Move(notation=move[: MAX_NOTATION + 1].encode(errors="replace").decode())
    return pb.Move(**{_BY_MOVE[type(move)].field: as_fields(move)})


def read_move(message: pb.Move) -> Move:
    """A move that the referee has sent."""
    field = message.WhichOneof("kind") or ""
    if field == "notation":
        return message.notation
    return BY_FIELD[field].decode_move(getattr(message, field))


def _read_played(data: bytes) -> PlayedMove:
    message = pb.PlayedMove.FromString(data)
    return PlayedMove(message.seat, read_move(message.move))


def read_answer(game: AnyGame, data: bytes) -> Move:
    """The move, legal or not, in a serialized `Move` from a bot. Raises `MalformedMove`."""
    if len(data) > MAX_MOVE_BYTES:
        limits = f"{MAX_NOTATION} characters, in a message of at most {MAX_MOVE_BYTES} bytes"
        raise MalformedMove(f"a move has at most {limits}")
    try:
        message = pb.Move.FromString(data)
    except (DecodeError, UnicodeDecodeError):  # The second is from pure-Python protobuf.
        raise MalformedMove("the move is not a valid Move message") from None
    field, engine = message.WhichOneof("kind"), ENGINES.get(type(game))
    if field == "notation":
        text = message.notation
    elif engine and field == engine.field:
        # By way of the notation, so that there is one judge of what is well formed.
        text = str(read_move(message))
    else:
        raise MalformedMove(f"a {field} move is not of this game" if field else "the move is empty")
    if len(text) > MAX_NOTATION:
        raise MalformedMove(f"{text[:40]!r}...: a move has at most {MAX_NOTATION} characters")
    if text == "None":
        raise MalformedMove("the move is None: the bot's function must return one on every path")
    try:
        move: Move = game.parse_move(text)
    except MalformedMove as error:
        raise MalformedMove(f"{text!r}: {error}" if text else "the move is empty") from None
    return move


MOVE_BYTES = Memo["Move | str", bytes](lambda move: move_message(move).SerializeToString())
"""Each move as a serialized `Move`."""

MOVES = Memo[bytes, Move](lambda data: read_move(pb.Move.FromString(data)))
"""The reverse, for moves that come from the referee."""
sent_move = MOVES.__getitem__

PLAYED = Memo(_read_played)
"""The same for each serialized `PlayedMove`."""

notation = Memo[Move, str](str).__getitem__
"""`str(move)`, remembered."""

ANSWERS = {name: Memo[bytes, Move](partial(read_answer, game)) for name, game in GAMES.items()}
"""For each built-in game, `read_answer` remembered."""


@lru_cache(64)
def answer_reader(game: AnyGame) -> Callable[[bytes], Move]:
    """The quickest form of `read_answer` for one game."""
    known = ANSWERS[game.base] if type(game) in ENGINES else Memo(partial(read_answer, game))
    return known.__getitem__


def read_generic(data: bytes) -> Any:
    """The JSON value in a serialized `GenericView`."""
    return json.loads(pb.GenericView.FromString(data).json)
