"""A turn: one request for a move, with all that the seat may know."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from random import Random
from typing import Any

from upcard._version import __version__
from upcard.games import PlayedMove
from upcard.games.base import AnyState
from upcard.games.hurricane import Hurricane, HurricaneMove, HurricaneState, HurricaneView
from upcard.games.sixty_six import SixtySix, SixtySixMove, SixtySixState, SixtySixView
from upcard.rng import TurnRandom
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard.wire.answers import cut_note
from upcard.wire.games import BY_FIELD, PLAYED, read_generic, sent_move


class Turn:
    """What `choose` is given. Its class is `SixtySixTurn`, `HurricaneTurn` or `GenericTurn`."""

    __slots__ = ("_message", "_note", "_rng", "_view", "legal_moves")

    _field: str

    legal_moves: list[Any]
    """Every move that you may make; never empty."""

    def __init__(self, message: Any) -> None:
        self._message = message
        self._view: Any = None
        self._rng: Random | None = None
        self._note = b""
        # Sliced, since iterating over a repeated field ends in a costly IndexError.
        self.legal_moves = [*map(sent_move, message.legal_moves[:])]

    @property
    def view(self) -> Any:
        """What your seat may know of the deal: a `SixtySixView`, a `HurricaneView` or JSON."""
        if self._view is None:
            self._view = BY_FIELD[self._field].decode_view(getattr(self._message, self._field))
        return self._view

    @property
    def rng(self) -> Random:
        """A generator seeded for this turn. Use no other, and seeded leagues will repeat."""
        if self._rng is None:
            self._rng = TurnRandom(self._message.seed)
        return self._rng

    @property
    def history(self) -> list[PlayedMove]:
        """Every move of this deal so far, oldest first, as your seat saw it."""
        return [PLAYED[entry] for entry in self._message.history[:]]

    @property
    def game(self) -> str:
        """The game's name, such as "66" or "hurricane". For a house rule, its base game's."""
        return str(self._message.game)

    @property
    def match_id(self) -> int:
        """Tells this match from the others that the process is playing."""
        return int(self._message.match_id)

    @property
    def seat(self) -> int:
        """Your seat, 0 or 1."""
        return int(self._message.seat)

    @property
    def deal(self) -> int:
        """The number of this deal in the match, from 1."""
        return int(self._message.deal)

    @property
    def dealer(self) -> int:
        """The seat that dealt. In a built-in game, the other plays first."""
        return int(self._message.dealer)

    @property
    def score(self) -> int:
        """Your match score before this deal."""
        return int(self._message.score or self._message.signed_score)

    @property
    def opponent_score(self) -> int:
        """The opponent's match score before this deal."""
        return int(self._message.opponent_score or self._message.signed_opponent_score)

    @property
    def decider(self) -> bool:
        """Whether whoever scores more in this deal wins the match."""
        return bool(self._message.decider)

    @property
    def move_time(self) -> float:
        """The seconds that this move may take."""
        return int(self._message.move_time_ms) / 1000

    @property
    def reserve(self) -> float:
        """The seconds left in this match to pay for moves that take longer."""
        return int(self._message.reserve_ms) / 1000

    def note(self, text: object) -> None:
        """Put your thoughts beside this move in replays. Each call adds a line.

        A note is as private as what you print. Past 1,000 bytes it is cut short.
        """
        line = str(text)[: raw_messages.MAX_NOTE_BYTES + 1].encode(errors="backslashreplace")
        self._note = cut_note(self._note + b"\n" + line if self._note else line)

    def sample(self, rng: Random | None = None) -> AnyState:
        """A full state that agrees with all that you have seen, the hidden cards dealt at random.

        Every such state is equally likely. It draws from `turn.rng` unless given a generator.
        """
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"Turn(game={self.game!r}, seat={self.seat}, {self.view}, {self.legal_moves})"

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_turn, (self._message.SerializeToString(),)


class SixtySixTurn(Turn):
    """A turn of 66 or one of its variants."""

    __slots__ = ()
    _field = "sixty_six"
    view: SixtySixView
    legal_moves: list[SixtySixMove]

    def sample(self, rng: Random | None = None) -> SixtySixState:
        return SixtySix.sample(self.view, self.seat, rng or self.rng)


class HurricaneTurn(Turn):
    """A turn of Hurricane or one of its variants."""

    __slots__ = ()
    _field = "hurricane"
    view: HurricaneView
    legal_moves: list[HurricaneMove]

    def sample(self, rng: Random | None = None) -> HurricaneState:
        return Hurricane.sample(self.view, self.seat, rng or self.rng)


class GenericTurn(Turn):
    """A turn of a plug-in game. Its view is JSON, and its moves are texts."""

    __slots__ = ()
    _field = "generic"
    legal_moves: list[str]

    @property
    def view(self) -> Any:
        if self._view is None:
            self._view = read_generic(self._message.generic)
        return self._view

    def sample(self, rng: Random | None = None) -> AnyState:
        """As `Turn.sample`, if the game has a `sample`, and the bot has imported the game.

        The game knows only the view, and so the options of a house rule only if they are in it.
        """
        from upcard.plugins.loading import imported

        return imported(self.game).sample_from(self.view, self.seat, rng or self.rng)


class _UnknownTurn(Turn):
    """What a turn with no view that this SDK knows would be."""

    def __init__(self, message: Any) -> None:
        raise ValueError(
            f'this turn of "{message.game[:60]}" has no view that Upcard {__version__} knows. '
            "Upgrade the SDK, or list the games that the bot plays in its bot.toml"
        )


TURN_TYPES = {kind._field: kind for kind in (SixtySixTurn, HurricaneTurn, GenericTurn)}


def turn_type(message: Any) -> type[Turn]:
    """The class for a `Turn` message. If its view is unknown, calling that raises `ValueError`."""
    return TURN_TYPES.get(message.WhichOneof("view"), _UnknownTurn)


def parse_turn(data: bytes) -> Turn:
    """The turn in a serialized `Turn` message."""
    message = raw_messages.Turn.FromString(data)
    return turn_type(message)(message)


def load_turn(path: str | PathLike[str]) -> Turn:
    """The turn in a file that `upcard reproduce --save` has written, for use in a test."""
    from google.protobuf import json_format

    text = Path(path).read_text(encoding="utf-8-sig")
    try:
        message = json_format.Parse(text, pb.Turn(), ignore_unknown_fields=True)
    except json_format.ParseError:
        message = pb.Turn()
    if not (message.legal_moves or message.WhichOneof("view")):
        raise ValueError(f"{path} is not a turn. Write one with `upcard reproduce --save`.")
    return parse_turn(message.SerializeToString())
