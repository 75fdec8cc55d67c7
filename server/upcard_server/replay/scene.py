"""A picture of the table that suits any game, and what each game must supply to be told."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple

from upcard.games.base import MoveT, ViewT
from upcard.games.cards import Card, Suit


class Place(NamedTuple):
    """One seat's side of the table."""

    hand: tuple[Card, ...]
    """The cards that the onlooker can see."""
    hidden: int
    """How many more it holds."""
    won: tuple[Card, ...]
    tally: str
    """How it stands in this deal, such as "44 points"."""


class Scene(NamedTuple):
    """What an onlooker can see at one moment."""

    places: tuple[Place, Place]
    middle: tuple[Card, ...]
    """The card led, or the cards that can be captured."""
    stock: int
    turned: Card | None = None
    trump: Suit | None = None
    closed: bool = False


class Teller(ABC, Generic[ViewT, MoveT]):
    """Puts one engine's views into scenes and words. It is given the views by seat: one or both."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    @abstractmethod
    def scene(self, views: Mapping[int, ViewT]) -> Scene:
        """The table."""

    @abstractmethod
    def opening(self, views: Mapping[int, ViewT]) -> str:
        """A sentence on what was dealt face up."""

    @abstractmethod
    def move(
        self, seat: int, move: MoveT, before: Mapping[int, ViewT], after: Mapping[int, ViewT]
    ) -> list[str]:
        """What the seat did, to follow its name, and then sentences on what came of it."""
