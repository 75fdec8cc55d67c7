"""Hurricane and its variants as numbers. Suit 0 is always the scoring suit.

There are some 16,000 captures, too many to give each an action. So a capture is spelt out: the card
from the hand, and then the cards that it takes.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from upcard.games.cards import Card, Suit
from upcard.games.hurricane.scoring import priority
from upcard.games.hurricane.values import VALUES, HurricaneMove, HurricaneView
from upcard.learn.base import Encoding, Observation, Score, named, vector

_VALUES = range(1, 11)
_CARDS = [f"{rank}{suit}" for suit in range(4) for rank in "A234567JQK"]
_GROUPS = ("hand", "table", "won", "opponent_won", "unseen", "clears_table", "playing", "taking")
_NUMBERS = (
    "capturing",
    "cards",
    "opponent_cards",
    "suit_cards",
    "opponent_suit_cards",
    "priority",
    "opponent_priority",
    "hurricanes",
    "opponent_hurricanes",
    "captured_last",
    "opponent_captured_last",
    "hand_size",
    "stock_size",
    "plays_last",
    "score",
    "opponent_score",
    "decider",
)
_PACK = len(_CARDS)
_LAY, _CAPTURE, _TAKE = range(0, 3 * _PACK, _PACK)
*_STARTS, _PLAYING, _TAKING, _TABLE_SUM = range(0, (len(_GROUPS) + 1) * _PACK, _PACK)
_BEST_PRIORITY = 84
_CARDS_EACH = 18


def _places(scoring: Suit) -> dict[Card, int]:
    suits = [scoring, *(suit for suit in Suit if suit is not scoring)]
    return {card: 10 * suits.index(card.suit) + value - 1 for card, value in VALUES.items()}


_PLACES = {suit: _places(suit) for suit in Suit}
_ALL = frozenset(VALUES)


def _by_value(cards: Iterable[Card]) -> list[float]:
    shares = [0.0] * len(_VALUES)
    for card in cards:
        shares[VALUES[card] - 1] += 0.25
    return shares


class HurricaneEncoding(Encoding):
    """Laying a card is one action. A capture is one for each of its cards."""

    features = (
        named(_GROUPS, _CARDS) + named(["table_sum", "table_has", "unseen_has"], _VALUES) + _NUMBERS
    )
    actions = named(["lay", "capture", "take"], _CARDS)

    def spell(self, view: HurricaneView, moves: Sequence[HurricaneMove]) -> list[tuple[int, ...]]:
        place = _PLACES[view.rules.scoring_suit]
        return [
            (_CAPTURE + place[card], *[_TAKE + place[taken] for taken in takes])
            if takes
            else (_LAY + place[card],)
            for card, takes in moves
        ]

    def observe(
        self, view: HurricaneView, seat: int, score: Score, chosen: Sequence[int]
    ) -> Observation:
        rules, hand, table = view.rules, view.hand, view.table
        won, lost, suit = view.won, view.opponent_won, rules.scoring_suit
        unseen, total = _ALL.difference(hand, table, won, lost), sum(map(VALUES.__getitem__, table))
        groups = (hand, table, won, lost, unseen, [card for card in hand if VALUES[card] == total])
        place = _PLACES[suit]
        ones = [at + place[c] for at, cards in zip(_STARTS, groups, strict=True) for c in cards]
        if chosen:
            ones.append(_PLAYING + chosen[0] - _CAPTURE)
            ones += [_TAKING + action - _TAKE for action in chosen[1:]]
        if total in _VALUES:
            ones.append(_TABLE_SUM + total - 1)
        numbers = (
            *_by_value(table),
            *_by_value(unseen),
            bool(chosen),
            len(won) / _PACK,
            len(lost) / _PACK,
            [card.suit for card in won].count(suit) / 10,
            [card.suit for card in lost].count(suit) / 10,
            priority(won, rules) / _BEST_PRIORITY,
            priority(lost, rules) / _BEST_PRIORITY,
            view.hurricanes / _CARDS_EACH,
            view.opponent_hurricanes / _CARDS_EACH,
            view.last_capturer == seat,
            view.last_capturer == 1 - seat,
            len(hand) / rules.hand_size,
            view.stock_size / (2 * _CARDS_EACH),
            len(hand) > view.opponent_hand_size,
            min(score.own / rules.target, 1),
            min(score.opponent / rules.target, 1),
            score.decider,
        )
        return vector(len(self.features), ones, numbers)
