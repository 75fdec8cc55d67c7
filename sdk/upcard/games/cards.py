"""Cards, suits and ranks, and how they are written."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum


class MalformedMove(ValueError):
    """Text or a message that is not a card or a move at all."""


class _Written(IntEnum):
    """An integer that prints as its notation, also inside an f-string."""

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return str(self)


class Suit(_Written):
    """A suit. `str(Suit.HEARTS)` is "H"."""

    CLUBS = 1
    DIAMONDS = 2
    HEARTS = 3
    SPADES = 4

    def __str__(self) -> str:
        return self.name[0]


class Rank(_Written):
    """A rank, in the order of a new pack. Each game has its own idea of high and low."""

    ACE = 1
    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    NINE = 9
    TEN = 10
    JACK = 11
    QUEEN = 12
    KING = 13

    def __str__(self) -> str:
        return "A23456789TJQK"[self - 1]


class Card(int):
    """A card: `Card("TH")` is the ten of hearts. As an integer it is the protocol's number."""

    rank: Rank
    suit: Suit
    _text: str

    def __new__(cls, card: str | int) -> Card:
        found = _CARDS.get(card.upper() if isinstance(card, str) else card)
        if found is None:
            raise MalformedMove(f"{card!r} is not a card: write a rank and a suit, such as TH")
        return found

    @staticmethod
    def of(rank: Rank, suit: Suit) -> Card:
        """The card of that rank and suit."""
        return _CARDS[4 * (rank - 1) + suit]

    def __repr__(self) -> str:
        return self._text

    def __format__(self, spec: str) -> str:
        return format(self._text, spec)

    def __reduce__(self) -> tuple[type[Card], tuple[int]]:
        return Card, (int(self),)


def _make_cards() -> dict[str | int, Card]:
    cards: dict[str | int, Card] = {}
    for rank in Rank:
        for suit in Suit:
            card = int.__new__(Card, 4 * (rank - 1) + suit)
            card.rank, card.suit, card._text = rank, suit, f"{rank}{suit}"
            cards[int(card)] = cards[card._text] = card
    return cards


_CARDS = _make_cards()


def pack(ranks: Iterable[Rank]) -> tuple[Card, ...]:
    """Every card of these ranks, sorted."""
    return tuple(Card.of(rank, suit) for rank in sorted(ranks) for suit in Suit)


def parse_cards(text: str) -> list[Card]:
    """The cards in a text such as "AH 2C"."""
    return [Card(word) for word in text.split()]


def write_cards(cards: Iterable[Card]) -> str:
    """The cards as a text such as "AH 2C"."""
    return " ".join([card._text for card in cards])
