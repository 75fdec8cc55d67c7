"""What every game provides: a `Game` holds the rules, and a `State` is one deal in play."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy, deepcopy
from random import Random
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from upcard.games.cards import Card, Suit, parse_cards, write_cards

if TYPE_CHECKING:
    from upcard.games.positions import Positions
    from upcard.games.words import Teller

T = TypeVar("T")
ViewT = TypeVar("ViewT")
MoveT = TypeVar("MoveT")
StateT = TypeVar("StateT", bound="State[Any, Any]")

MAX_NOTATION = 200
"""The most characters in a move."""

Points = tuple[int, int]
"""A figure for each seat."""


class IllegalMove(ValueError):
    """A well-formed move that the rules forbid. The message names the rule."""


class GameError(Exception):
    """A plug-in game has raised, or broken a limit. That is its author's fault, and no bot's."""


class Outcome(NamedTuple):
    """How a deal ended."""

    points: Points
    """What the deal adds to each seat's match score."""
    reasons: tuple[tuple[int | None, str], ...] = ()
    """How it was scored: phrases, each with the seat that it is about, or None."""


class CardTable(NamedTuple):
    """What one seat sees of a card game, for Upcard to draw. A card is a `Card`, or as "TH"."""

    hand: Sequence[Card | str]
    opponent_hand_size: int = 0
    middle: Sequence[Card | str] = ()
    """The cards that lie face up between the players."""
    won: Sequence[Card | str] = ()
    opponent_won: Sequence[Card | str] = ()
    stock_size: int = 0
    """The cards left to draw, with `turned` among them."""
    turned: Card | str | None = None
    """The card that lies face up under the stock."""
    trump: Suit | str | None = None
    """A `Suit`, or its letter."""
    tally: int | str = ""
    """How the seat stands in this deal: its points, or a few words."""
    opponent_tally: int | str = ""


class State(ABC, Generic[ViewT, MoveT]):
    """One deal, hidden cards included.

    A new game sets `to_move` and `outcome`, and writes `legal_moves`, `apply`, `view` and
    `as_seen`. Its moves may be of any type: bots and records get `str(move)`.
    """

    __slots__ = ("hands", "outcome", "stock", "to_move")

    to_move: int
    """The seat whose turn it is."""
    outcome: Outcome | None
    """None until the deal is over."""
    hands: list[list[Card]]
    """In a built-in game, each seat's cards, sorted."""
    stock: list[Card]
    """In a built-in game, the undealt cards. The last in the list is the next to be drawn."""

    @abstractmethod
    def legal_moves(self) -> list[MoveT]:
        """Every move that the seat to move may make; none once the deal is over."""

    @abstractmethod
    def apply(self, move: MoveT) -> None:
        """Make a move that is known to be legal. See `play` for one that may not be."""

    @abstractmethod
    def view(self, seat: int) -> ViewT:
        """What the seat may know, built from nothing else. In a new game, it has to be JSON."""

    def as_seen(self, move: MoveT, seat: int) -> MoveT | str | None:
        """What goes into the seat's history when this move is about to be made.

        That is the move if it is open, other words if it is sealed, or None if the seat does not
        even notice it. There is no default, so that no sealed move is shown by oversight.
        """
        raise NotImplementedError(
            "add as_seen(self, move, seat). If both seats see every move, it is: return move"
        )

    def hidden(self, seat: int) -> Iterable[object]:
        """The cards of the deck, and the moves made, that the seat may not know just now.

        Only `upcard.testing.check_game` asks, to show that `view` and `as_seen` give none away.
        """
        raise NotImplementedError(
            "add hidden(self, seat), which lists the cards and moves that the seat may not know"
        )

    def objection(self, move: MoveT) -> str | None:
        """The rule that forbids the move, or None if it is legal."""
        return None if move in self.legal_moves() else "that is not among the legal moves"

    def copy(self: StateT) -> StateT:
        """A state that can be played on without changing this one."""
        return deepcopy(self)

    def __setstate__(self, saved: Any) -> None:
        # A copy is given the value of each slot, even of one that a game has made a property.
        attributes, slots = saved if isinstance(saved, tuple) else (saved, {})
        if attributes:
            vars(self).update(attributes)
        for name, value in slots.items():
            if not isinstance(getattr(type(self), name), property):
                setattr(self, name, value)

    def play(self, move: MoveT) -> None:
        """Make the move, or raise `IllegalMove`."""
        rule = "the deal is over" if self.outcome else self.objection(move)
        if rule is not None:
            raise IllegalMove(f"{move}: {rule}")
        self.apply(move)


class Game(ABC, Generic[ViewT, MoveT]):
    """A rule engine with one choice of options, under the name that users type.

    A new game writes `deal`, and either lists its `cards` or writes `chance`. The rest is optional.
    Its docstring is its rules page, in Markdown.
    """

    name: str
    """By default, that of the class in lower case."""
    base: str
    """What `turn.game` says: the name, or for a house rule that of the game which it varies."""
    cards: Sequence[Any] = ()
    """The pack, which is shuffled for each deal: `Card`s, or any words."""
    target: int | None = None
    """The match score that wins. With none, the higher score after the last deal does."""
    deals: int | None = None
    """The most deals in a match. By default 40 if there is a target, and 2 if not."""
    deciders: bool = False
    """Whether a decider is played when both seats reach the target in one deal."""
    rules: Any = None
    """The options, if there are any: a named tuple of numbers, booleans, texts and enums."""
    all_moves: Sequence[Any] = ()
    """For `upcard.learn`, every move that any deal can have. By default, the `cards`."""

    def chance(self, rng: Random) -> list[Any]:
        """All the luck of one deal, as words, drawn from `rng` alone: its deck."""
        return rng.sample(self.cards, len(self.cards))

    @abstractmethod
    def deal(self, deck: Sequence[Any], dealer: int) -> State[ViewT, MoveT]:
        """Begin a deal. The deck is the shuffled `cards`, or what `chance` has drawn."""

    @staticmethod
    def sample(view: ViewT, seat: int, rng: Random) -> State[ViewT, MoveT]:
        """A state, with `seat` to move, in which the hidden cards lie as they might."""
        raise NotImplementedError("this game has no sample(view, seat, rng)")

    def card_table(self, view: Any) -> CardTable | None:
        """A seat's view, as a bot gets it, as cards to draw. With None, it is shown as text.

        A person makes a move whose first word is a card in the hand by clicking that card.
        Other moves are buttons.
        """
        return None

    def describe_move(self, move: str, before: Any, after: Any) -> str | None:
        """Words to follow the mover's name, such as "bids 3". With None, the move is quoted.

        It is given only what one seat knows: the move from `as_seen`, and its views around it.
        """
        return None

    def features(self, view: Any) -> Sequence[float]:
        """For `upcard.learn`: a seat's view, as a bot gets it, as numbers from -1 to 1.

        Every view gives as many, the one at the end of a deal included.
        """
        raise NotImplementedError

    def with_rules(self, rules: Any) -> Game[ViewT, MoveT]:
        """The game with other options. Raises `ValueError`, with the fix, if they make no game."""
        other = copy(self)
        other.rules = rules
        return other

    # The rest is for Upcard. A new game leaves it alone.

    @property
    def max_moves(self) -> int:
        """No deal has more.

        :meta private:
        """
        return 2 * len(self.cards)

    def parse_move(self, text: str) -> MoveT:
        """The move with this notation, legal or not. Raises `MalformedMove`."""
        raise NotImplementedError

    def read_deck(self, deck: Sequence[Any] | str) -> list[Any]:
        """A deck from its cards or their text. Raises `ValueError` if it is none of this game.

        :meta private:
        """
        cards = parse_cards(deck) if isinstance(deck, str) else [*map(Card, deck)]
        if sorted(cards) != list(self.cards):
            raise ValueError(f"must hold each of the {len(self.cards)} cards of {self.name} once")
        return cards

    def write_deck(self, deck: Sequence[Any]) -> str:
        """The deck as words, apart by spaces.

        :meta private:
        """
        return write_cards(deck)

    # The next two import when called, so that no bot waits for them.

    def teller(self, names: Sequence[str]) -> Teller[ViewT, MoveT]:
        """What puts this game into scenes and words, for players with these names by seat.

        :meta private:
        """
        raise NotImplementedError(f"{self.name} has no words for replays")

    def positions(self) -> Positions[Any]:
        """What `upcard check` should show a bot, beyond ordinary play.

        :meta private:
        """
        from upcard.games.positions import Positions, any_move

        return Positions(rare=[], plain_moves=any_move)


AnyGame = Game[Any, Any]
AnyState = State[Any, Any]


def by_seat(seat: int, own: T, other: T) -> list[T]:
    """A list by seat, from one seat's value and its opponent's."""
    return [own, other] if seat == 0 else [other, own]
