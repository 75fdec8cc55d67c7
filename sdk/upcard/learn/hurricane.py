"""Hurricane and its variants as numbers. Suit 0 is always the scoring suit.

There are some 16,000 captures, too many to give each an action. So a capture is spelt out: the card
from the hand, and then the cards that it takes.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial

from upcard.games.cards import Card, Suit
from upcard.games.hurricane.scoring import priority
from upcard.games.hurricane.values import VALUES, HurricaneMove, HurricaneRules, HurricaneView
from upcard.learn.base import Encoding, Layout, Observation, Score, named
from upcard.wire.codec import Memo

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
_LAYOUT = Layout(len(_GROUPS) * _PACK, len(_NUMBERS))
_BEST_PRIORITY = 84
_CARDS_EACH = 18


def _places(scoring: Suit) -> dict[Card, int]:
    suits = [scoring, *(suit for suit in Suit if suit is not scoring)]
    return {card: 10 * suits.index(card.suit) + value - 1 for card, value in VALUES.items()}


_PLACES = {suit: _places(suit) for suit in Suit}
_BITS = {suit: {card: 1 << n for card, n in places.items()} for suit, places in _PLACES.items()}
_ALL, _SUIT = (1 << _PACK) - 1, (1 << len(_VALUES)) - 1
_OF_VALUE = {value: sum(1 << n for n in range(value - 1, _PACK, 10)) for value in _VALUES}
# A tally is an integer with a byte for each value, which counts the cards of that value.
_tally = {card: 1 << 8 * (value - 1) for card, value in VALUES.items()}.__getitem__
_WHOLE_TALLY, _TALLY_BITS = sum(map(_tally, VALUES)), 8 * len(_VALUES)
_FULL_AT = {value: 4 << 8 * (value - 1) for value in _VALUES}


@lru_cache(256)
def _pile(cards: tuple[Card, ...], rules: HurricaneRules) -> tuple[int, int, float]:
    """The bits, tally and priority of a seat's won cards, which most moves leave as they are."""
    bits = sum(map(_BITS[rules.scoring_suit].__getitem__, cards))
    return bits, sum(map(_tally, cards)), priority(cards, rules) / _BEST_PRIORITY


def _spell(move: HurricaneMove, place: dict[Card, int]) -> tuple[int, ...]:
    if not move.takes:
        return (_LAY + place[move.card],)
    return (_CAPTURE + place[move.card], *[_TAKE + place[taken] for taken in move.takes])


_ACTIONS = {
    suit: Memo[HurricaneMove, tuple[int, ...]](partial(_spell, place=places))
    for suit, places in _PLACES.items()
}


class HurricaneEncoding(Encoding):
    """Laying a card is one action. A capture is one for each of its cards."""

    features = (
        named(_GROUPS, _CARDS) + named(["table_sum", "table_has", "unseen_has"], _VALUES) + _NUMBERS
    )
    actions = named(["lay", "capture", "take"], _CARDS)

    def spell(self, view: HurricaneView, moves: Sequence[HurricaneMove]) -> list[tuple[int, ...]]:
        return [*map(_ACTIONS[view.rules.scoring_suit].__getitem__, moves)]

    def observe(
        self, view: HurricaneView, seat: int, score: Score, chosen: Sequence[int]
    ) -> Observation:
        rules = view.rules
        bit = _BITS[rules.scoring_suit].__getitem__
        hand, table = sum(map(bit, view.hand)), sum(map(bit, view.table))
        won, won_tally, own_priority = _pile(view.won, rules)
        lost, lost_tally, their_priority = _pile(view.opponent_won, rules)
        unseen, total = _ALL - hand - table - won - lost, sum(map(VALUES.__getitem__, view.table))
        bits = playing = 0
        if chosen:
            playing = 1 << chosen[0] - _CAPTURE
            bits = sum([1 << action - _TAKE for action in chosen[1:]])
        for group in (playing, hand & _OF_VALUE.get(total, 0), unseen, lost, won, table, hand):
            bits = bits << _PACK | group
        on_table = sum(map(_tally, view.table))
        hidden = _WHOLE_TALLY - sum(map(_tally, view.hand)) - on_table - won_tally - lost_tally
        tallies = (hidden << _TALLY_BITS | on_table) << _TALLY_BITS | _FULL_AT.get(total, 0)
        numbers = (
            bool(chosen),
            len(view.won) / _PACK,
            len(view.opponent_won) / _PACK,
            (won & _SUIT).bit_count() / 10,
            (lost & _SUIT).bit_count() / 10,
            own_priority,
            their_priority,
            view.hurricanes / _CARDS_EACH,
            view.opponent_hurricanes / _CARDS_EACH,
            view.last_capturer == seat,
            view.last_capturer == 1 - seat,
            len(view.hand) / rules.hand_size,
            view.stock_size / (2 * _CARDS_EACH),
            len(view.hand) > view.opponent_hand_size,
            min(score.own / rules.target, 1),
            min(score.opponent / rules.target, 1),
            score.decider,
        )
        return _LAYOUT.vector(bits, numbers, tallies.to_bytes(3 * len(_VALUES), "little"))
