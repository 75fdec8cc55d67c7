"""What every game's encoding provides: its views as vectors, and its moves as action numbers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from struct import Struct, pack
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

VERSION = 1
"""Of the built-in games' features and actions. What a version means never changes."""

Observation = NDArray[np.float32]
Mask = NDArray[np.int8]

_FLOAT32 = np.dtype(np.float32)
_quarters = [pack("f", count / 4) for count in range(5)].__getitem__
_eight_flags = [pack("8f", *[n >> bit & 1 for bit in range(8)]) for n in range(256)].__getitem__


class Score(NamedTuple):
    """How the match stands for one seat, before the deal in play."""

    own: int
    opponent: int
    decider: bool


class Encoding(ABC):
    """The numbering of one game, and of all its house rules."""

    features: tuple[str, ...]
    """The name of each number in an observation."""
    actions: tuple[str, ...]
    """The name of each action."""
    bounds = (0.0, 1.0)
    """No feature lies outside these."""

    @abstractmethod
    def observe(self, view: Any, seat: int, score: Score, chosen: Sequence[int]) -> Observation:
        """A new vector. `chosen` holds the actions of a move that is partly made.

        :meta private:
        """

    @abstractmethod
    def spell(self, view: Any, moves: Sequence[Any]) -> list[tuple[int, ...]]:
        """For each move, its actions. The first is chosen first, and the others in any order.

        No move's actions may all be among another's.

        :meta private:
        """


class Layout:
    """Builds vectors that hold groups of cards, and then other numbers.

    A group is an integer with a bit for each card. Joining ready-made bytes is several times as
    fast as setting an array's items.
    """

    def __init__(self, flags: int, numbers: int) -> None:
        assert flags % 8 == 0
        self._bytes, self._pack = flags // 8, Struct(f"{numbers}f").pack

    def vector(self, bits: int, numbers: Sequence[float], counts: bytes = b"") -> Observation:
        """The bits, from the lowest; each count of cards, over 4; and the numbers."""
        flags = map(_eight_flags, bits.to_bytes(self._bytes, "little"))
        parts = [*flags, *map(_quarters, counts), self._pack(*numbers)]
        return np.frombuffer(bytearray().join(parts), _FLOAT32)


def named(groups: Iterable[str], items: Sequence[object]) -> tuple[str, ...]:
    """A name for each item of each group, such as "hand A0"."""
    return tuple(f"{group} {item}" for group in groups for item in items)
