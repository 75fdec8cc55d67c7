"""The options, moves and views of Hurricane. The protocol's messages have the same fields."""

from __future__ import annotations

from typing import NamedTuple

from upcard.games.cards import Card, MalformedMove, Rank, Suit, pack, write_cards

_RANKS = sorted(set(Rank) - {Rank.EIGHT, Rank.NINE, Rank.TEN})

VALUES = {card: _RANKS.index(card.rank) + 1 for card in pack(_RANKS)}
"""What each card counts in a capture: the ace 1, up to the king 10."""


class HurricaneRules(NamedTuple):
    """The options of a variant. The defaults are those of Hurricane."""

    hand_size: int = 6
    target: int = 16
    scoring_suit: Suit = Suit.HEARTS
    must_capture: bool = False
    equal_courts: bool = False
    priority_needs_all_suits: bool = False
    last_play_scores: bool = True
    deciders: bool = True

    @property
    def cards(self) -> tuple[Card, ...]:
        """The pack, sorted."""
        return tuple(VALUES)


class HurricaneMove(NamedTuple):
    """A move of Hurricane. `str(move)` is its notation, such as "6H takes 3D 3S"."""

    card: Card
    takes: tuple[Card, ...] = ()
    """The table cards captured, sorted. With none, the card is laid."""

    @classmethod
    def parse(cls, text: str) -> HurricaneMove:
        """The move with this notation, legal or not."""
        words = text.split()
        if len(words) == 1 or (len(words) > 2 and words[1].lower() == "takes"):
            return cls(Card(words[0]), tuple(sorted(map(Card, words[2:]))))
        raise MalformedMove("a move of Hurricane reads 6H, or 6H takes 3D 3S")

    def __repr__(self) -> str:
        return f"{self.card} takes {write_cards(self.takes)}" if self.takes else str(self.card)


class HurricaneView(NamedTuple):
    """What one seat may know of a deal of Hurricane."""

    rules: HurricaneRules
    stock_size: int
    opponent_hand_size: int
    hurricanes: int
    opponent_hurricanes: int
    last_capturer: int | None
    """The seat that would take what is left on the table at the end."""
    hand: tuple[Card, ...]
    table: tuple[Card, ...]
    won: tuple[Card, ...]
    """The cards that you have won, capture by capture, the played card first."""
    opponent_won: tuple[Card, ...]

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that are in the stock or in the opponent's hand."""
        seen = {*self.hand, *self.table, *self.won, *self.opponent_won}
        return tuple(card for card in VALUES if card not in seen)
