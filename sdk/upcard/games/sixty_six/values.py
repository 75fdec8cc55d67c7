"""The options, moves and views of 66. The protocol's messages have the same fields."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from upcard.games.cards import Card, MalformedMove, Rank, Suit, pack

_RANK_POINTS = {Rank.ACE: 11, Rank.TEN: 10, Rank.KING: 4, Rank.QUEEN: 3, Rank.JACK: 2, Rank.NINE: 0}

POINTS = {card: _RANK_POINTS[card.rank] for card in pack(_RANK_POINTS)}
"""What each card is worth. Within a suit, the card with more points is the higher."""

GOAL = 66


def beats(card: Card, lead: Card, trump: Suit) -> bool:
    """Whether `card`, played second, takes the trick."""
    if card.suit is lead.suit:
        return POINTS[card] > POINTS[lead]
    return card.suit is trump


class StockRule(IntEnum):
    """When a leader may exchange, or close."""

    NEVER = 1
    WHILE_OPEN = 2
    MID_DEAL = 3
    """After the first trick, while the open stock holds more than two cards."""


class MarriageRule(IntEnum):
    """When a leader may announce a marriage."""

    WHILE_OPEN = 1
    ANY_LEAD = 2
    """The points wait until the player has won a trick."""
    AFTER_FIRST_TRICK = 3


class RunOutRule(IntEnum):
    """Who wins when the cards run out, unclosed, and nobody has stopped."""

    NEEDS_66 = 1
    LAST_TRICK = 2
    HIGHER_TOTAL = 3


class ClosedScoring(IntEnum):
    """What a closed deal is worth."""

    ALWAYS_3 = 1
    AT_CLOSING = 2
    AT_END = 3


class SixtySixRules(NamedTuple):
    """The options of a variant. The defaults are those of 66."""

    deck_size: int = 24
    hand_size: int = 6
    target: int = 7
    exchange: StockRule = StockRule.NEVER
    close: StockRule = StockRule.WHILE_OPEN
    marriage: MarriageRule = MarriageRule.WHILE_OPEN
    must_beat: bool = False
    run_out: RunOutRule = RunOutRule.NEEDS_66
    shutout_by_tricks: bool = False
    closed_scoring: ClosedScoring = ClosedScoring.ALWAYS_3

    @property
    def cards(self) -> tuple[Card, ...]:
        """The pack, sorted."""
        return _PACKS[self.deck_size]


_PACKS = {24: tuple(POINTS), 20: tuple(card for card in POINTS if card.rank is not Rank.NINE)}


class SixtySixMove(NamedTuple):
    """A move of 66. `str(move)` is its notation, such as "KH marriage"."""

    card: Card | None = None
    marriage: bool = False
    stop: bool = False
    close: bool = False
    exchange: bool = False

    @classmethod
    def parse(cls, text: str) -> SixtySixMove:
        """The move with this notation, legal or not."""
        words = text.lower().split()
        if words in (["stop"], ["close"], ["exchange"]):
            return cls(stop="stop" in words, close="close" in words, exchange="exchange" in words)
        if words and words[1:] in ([], ["marriage"], ["marriage", "stop"]):
            return cls(Card(text.split()[0]), marriage=len(words) > 1, stop=len(words) > 2)
        raise MalformedMove("a move of 66 reads AH, KH marriage, KH marriage stop, close or stop")

    def __repr__(self) -> str:
        flags = [name for name, flag in zip(self._fields[1:], self[1:], strict=True) if flag]
        return " ".join([str(self.card), *flags] if self.card else flags)


class SixtySixClosing(NamedTuple):
    """Who closed the stock, and how the other player stood at that moment."""

    seat: int
    defender_points: int
    defender_tricks: int


class SixtySixView(NamedTuple):
    """What one seat may know of a deal of 66."""

    rules: SixtySixRules
    trump: Suit
    turned: Card | None
    """The face-up trump under the stock, until it is drawn."""
    stock_size: int
    """The turned card included."""
    lead: Card | None
    """The card led to this trick; None when you are to lead."""
    points: int
    opponent_points: int
    pending_points: int
    """Marriage points that wait for a first trick, in Schnapsen."""
    opponent_pending_points: int
    opponent_hand_size: int
    closing: SixtySixClosing | None
    hand: tuple[Card, ...]
    won: tuple[Card, ...]
    """The cards in your tricks, the led card of each first."""
    opponent_won: tuple[Card, ...]
    shown: tuple[Card, ...]
    """The cards in your hand that the opponent knows about."""
    opponent_shown: tuple[Card, ...]
    """The cards known to be in the opponent's hand."""
    opponent_lacks: tuple[Card, ...]
    """The cards that the opponent cannot hold, going by how they have followed."""

    @property
    def stock_open(self) -> bool:
        """Whether cards are still being drawn, so that any card may be played."""
        return self.stock_size > 0 and self.closing is None

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that may be in the stock or among the opponent's unknown cards."""
        seen = {*self.hand, *self.won, *self.opponent_won, *self.opponent_shown}
        seen.update(card for card in (self.turned, self.lead) if card)
        return tuple(card for card in self.rules.cards if card not in seen)
