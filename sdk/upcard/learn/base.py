"""What every game's encoding provides: its views as vectors, and its moves as action numbers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

VERSION = 1
"""Of the built-in games' features and actions. What a version means never changes."""

Observation = NDArray[np.float32]
Mask = NDArray[np.int8]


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
        """A new vector. `chosen` holds the actions of a move that is partly made."""

    @abstractmethod
    def spell(self, view: Any, moves: Sequence[Any]) -> list[tuple[int, ...]]:
        """For each move, its actions. The first is chosen first, and the others in any order.

        No move's actions may all be among another's.
        """


def vector(size: int, ones: list[int], last: Sequence[float]) -> Observation:
    """A vector with 1 at some places, and other numbers at its end."""
    # Setting bytes one by one is quicker than NumPy's indexing, for so few.
    flags = bytearray(size)
    for place in ones:
        flags[place] = 1
    values = np.frombuffer(flags, np.uint8).astype(np.float32)
    values[-len(last) :] = last
    return values


def named(groups: Iterable[str], items: Sequence[object]) -> tuple[str, ...]:
    """A name for each item of each group, such as "hand A0"."""
    return tuple(f"{group} {item}" for group in groups for item in items)
