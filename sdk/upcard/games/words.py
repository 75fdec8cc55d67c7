"""What a game supplies so that its matches can be shown and told. Not part of the public SDK."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, Literal, NamedTuple

from upcard.games.base import MoveT, Outcome, Points, ViewT
from upcard.games.cards import Card, Rank, Suit


class Place(NamedTuple):
    """One seat's side of the table."""

    hand: tuple[Card, ...]
    """The cards that the onlooker can see."""
    hidden: int
    """How many more it holds."""
    won: tuple[Card, ...]
    tally: str
    """How it stands in this deal, such as "44 points"."""


class Row(NamedTuple):
    """One field of a view that is shown as text."""

    label: str
    text: str
    """If it has several lines, their columns matter."""


class Scene(NamedTuple):
    """What an onlooker can see at one moment."""

    places: tuple[Place, Place]
    middle: tuple[Card, ...]
    """The card led, or the cards that can be captured."""
    stock: int
    turned: Card | None = None
    trump: Suit | None = None
    closed: bool = False
    views: tuple[tuple[Row, ...] | None, ...] = ()
    """In place of the cards, if the game has no table: each seat's view, or None if unknown."""


class ToldMove(NamedTuple):
    """One move, with all that is needed to print it or to draw it."""

    seat: int
    words: str
    """What the seat did, to follow its name."""
    scene: Scene
    """The table afterwards."""
    played: Card | None
    """The card that the seat put on the table."""
    then: Sequence[str] = ()
    """Sentences on what came of it."""
    full_stop: str = "."
    """What makes a sentence of the name and `words`: nothing, if they end in a mark already."""
    marked: Sequence[Card] = ()
    """The cards to draw the eye to."""
    banner: str | None = None
    """A word to show large, for a notable move."""
    aside: str | None = None
    """What a reader who cannot see the table needs to know of it."""


class Option(NamedTuple):
    """A legal move as a person makes it: by picking cards, and then a button."""

    label: str
    card: Card | None
    takes: tuple[Card, ...] = ()


class Guide(NamedTuple):
    """What a newcomer needs at hand, under the rules in force."""

    values: Mapping[str, Mapping[Rank, int]]
    """What each rank counts, by what it counts for. The first is the one that matters in play."""
    notes: Sequence[str]


class Working(NamedTuple):
    """How one figure in a deal's score was reached."""

    words: str
    cards: tuple[Card, ...]
    """The won cards that made it."""


class Teller(ABC, Generic[ViewT, MoveT]):
    """Puts one engine's views into scenes and words. It is given the views by seat: one or both."""

    layout: Literal["tricks", "captures", "plugin"]
    """How a browser arranges the table."""
    has_cards = True
    """Whether a word such as "2D" means a card."""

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
    ) -> ToldMove:
        """What the seat did, and what came of it."""

    @abstractmethod
    def option(self, move: MoveT) -> Option:
        """How the move is offered to a person."""

    @abstractmethod
    def kind_of_move(self, move: MoveT, view: ViewT) -> str:
        """One of a few phrases that sort the game's moves, such as "play a trump"."""

    @abstractmethod
    def kind_of_position(self, view: ViewT, legal: Sequence[MoveT]) -> str:
        """The same for the positions in which a seat has a choice."""

    def scoring(self, outcome: Outcome, seats: Sequence[int]) -> Sequence[tuple[int | None, str]]:
        """The reasons for a deal's score, as far as an onlooker at these seats may know them."""
        return outcome.reasons

    def workings(self, views: Mapping[int, ViewT]) -> Sequence[Working]:
        """For a deal that has ended: the sums that its reasons only state."""
        return ()

    def guide(self) -> Guide | None:
        """The cards' values, and the rules in a few sentences."""
        return None

    def risks(self, seat: int, move: MoveT, view: ViewT, score: Points) -> Sequence[str]:
        """Sentences that the seat should read before it commits to this move; for most, none."""
        return ()


def count(number: int, noun: str) -> str:
    """Such as "1 point" or "44 points"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"
