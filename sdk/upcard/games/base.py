"""What every game provides: a `Game` holds the rules, and a `State` is one deal in play."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from upcard.games.cards import Card

if TYPE_CHECKING:
    from upcard.games.positions import Positions
    from upcard.games.words import Teller

T = TypeVar("T")
ViewT = TypeVar("ViewT")
MoveT = TypeVar("MoveT")
StateT = TypeVar("StateT", bound="State[Any, Any]")

Points = tuple[int, int]
"""A figure for each seat."""


class IllegalMove(ValueError):
    """A well-formed move that the rules forbid. The message names the rule."""


class Outcome(NamedTuple):
    """How a deal ended."""

    points: Points
    """What the deal adds to each seat's match score."""
    reasons: tuple[tuple[int | None, str], ...]
    """How it was scored: phrases, each with the seat that it is about, or None."""


class State(ABC, Generic[ViewT, MoveT]):
    """One deal, hidden cards included."""

    __slots__ = ("hands", "outcome", "stock", "to_move")

    hands: list[list[Card]]
    """Each seat's cards, sorted."""
    stock: list[Card]
    """The undealt cards. The last in the list is the next to be drawn."""
    to_move: int
    """The seat whose turn it is."""
    outcome: Outcome | None
    """None until the deal is over."""

    @abstractmethod
    def legal_moves(self) -> list[MoveT]:
        """Every move that the seat to move may make; none once the deal is over."""

    @abstractmethod
    def objection(self, move: MoveT) -> str | None:
        """The rule that forbids the move, or None if it is legal."""

    @abstractmethod
    def apply(self, move: MoveT) -> None:
        """Make a move that is known to be legal. See `play` for one that may not be."""

    @abstractmethod
    def view(self, seat: int) -> ViewT:
        """What the seat may know, built from nothing else."""

    @abstractmethod
    def copy(self: StateT) -> StateT:
        """A state that can be played on without changing this one."""

    def play(self, move: MoveT) -> None:
        """Make the move, or raise `IllegalMove`."""
        rule = "the deal is over" if self.outcome else self.objection(move)
        if rule is not None:
            raise IllegalMove(f"{move}: {rule}")
        self.apply(move)


class Game(ABC, Generic[ViewT, MoveT]):
    """A rule engine with one choice of options, under the name that users type."""

    name: str
    cards: tuple[Card, ...]
    """The pack, sorted."""
    target: int
    """The match score that wins."""
    deciders: bool = False
    """Whether a decider is played when both seats reach the target in one deal."""

    @abstractmethod
    def deal(self, deck: Sequence[Card], dealer: int) -> State[ViewT, MoveT]:
        """Deal a shuffled pack, from position 0."""

    @staticmethod
    @abstractmethod
    def sample(view: ViewT, seat: int, rng: Random) -> State[ViewT, MoveT]:
        """A state, with `seat` to move, in which the hidden cards lie as they might."""

    @abstractmethod
    def parse_move(self, text: str) -> MoveT:
        """The move with this notation, legal or not. Raises `MalformedMove`."""

    # The next two are for the server. They import when called, so that no bot waits for them.

    def teller(self, names: Sequence[str]) -> Teller[ViewT, MoveT]:
        """What puts this game into scenes and words, for players with these names by seat."""
        raise NotImplementedError(f"{self.name} has no words for replays")

    def positions(self) -> Positions[Any]:
        """What `upcard check` should show a bot, beyond ordinary play."""
        from upcard.games.positions import Positions, any_move

        return Positions(rare=[], plain_moves=any_move)


AnyGame = Game[Any, Any]
AnyState = State[Any, Any]


def by_seat(seat: int, own: T, other: T) -> list[T]:
    """A list by seat, from one seat's value and its opponent's."""
    return [own, other] if seat == 0 else [other, own]
