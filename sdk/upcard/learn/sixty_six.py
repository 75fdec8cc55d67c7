"""66 and its variants as numbers. Suit 0 is always trumps, so what is learnt holds for any."""

from __future__ import annotations

from collections.abc import Sequence

from upcard.games.cards import Card, Rank, Suit
from upcard.games.sixty_six.values import GOAL, POINTS, SixtySixMove, SixtySixView, beats
from upcard.learn.base import Encoding, Layout, Observation, Score, named

_RANKS = (Rank.ACE, Rank.TEN, Rank.KING, Rank.QUEEN, Rank.JACK, Rank.NINE)
_CARDS = [f"{rank}{suit}" for suit in range(4) for rank in _RANKS]
_COUPLES = [card for card in _CARDS if card[0] in "KQ"]
_GROUPS = (
    "hand",
    "lead",
    "turned",
    "won",
    "opponent_won",
    "shown",
    "opponent_shown",
    "opponent_lacks",
    "unseen",
    "beats_lead",
    "highest",
)
_NUMBERS = (
    "following",
    "lead_points",
    "lead_is_trump",
    "points",
    "opponent_points",
    "has_33",
    "opponent_has_33",
    "has_66",
    "opponent_has_66",
    "has_trick",
    "opponent_has_trick",
    "pending_points",
    "opponent_pending_points",
    "hand_size",
    "hand_trumps",
    "stock_size",
    "stock_open",
    "closed",
    "opponent_closed",
    "defender_points",
    "defender_has_trick",
    "score",
    "opponent_score",
)
_PACK = len(_CARDS)
_LAYOUT = Layout(len(_GROUPS) * _PACK, len(_NUMBERS))
_TRUMPS = (1 << len(_RANKS)) - 1
_ACES, _NINES = (sum(1 << n for n, card in enumerate(_CARDS) if card[0] == rank) for rank in "A9")
_ALL = {24: (1 << _PACK) - 1, 20: (1 << _PACK) - 1 - _NINES}


def _in_order(trump: Suit) -> list[Card]:
    suits = [trump, *(suit for suit in Suit if suit is not trump)]
    return [Card.of(rank, suit) for suit in suits for rank in _RANKS]


def _moves(trump: Suit) -> list[SixtySixMove]:
    cards = _in_order(trump)
    couples = [card for card in cards if card.rank in (Rank.KING, Rank.QUEEN)]
    return [
        *map(SixtySixMove, cards),
        *(SixtySixMove(card, marriage=True) for card in couples),
        *(SixtySixMove(card, marriage=True, stop=True) for card in couples),
        SixtySixMove(stop=True),
        SixtySixMove(close=True),
        SixtySixMove(exchange=True),
    ]


_BITS = {trump: {card: 1 << n for n, card in enumerate(_in_order(trump))} for trump in Suit}
_BEATERS = {
    trump: {lead: sum(bits[card] for card in bits if beats(card, lead, trump)) for lead in bits}
    for trump, bits in _BITS.items()
}
_ACTIONS = {trump: {move: (n,) for n, move in enumerate(_moves(trump))} for trump in Suit}


def _highest(hand: int, against: int) -> int:
    """The cards of the hand that come before the first of `against` in their suit."""
    # Taking 1 from each suit flips its bits up to the first that is set. The nines stop the borrow.
    against |= _NINES
    return hand & (against ^ (against - _ACES))


class SixtySixEncoding(Encoding):
    """Each move is one action."""

    features = named(_GROUPS, _CARDS) + _NUMBERS
    actions = (
        *named(["play"], _CARDS),
        *named(["marriage", "marriage_stop"], _COUPLES),
        *("stop", "close", "exchange"),
    )

    def spell(self, view: SixtySixView, moves: Sequence[SixtySixMove]) -> list[tuple[int, ...]]:
        return [*map(_ACTIONS[view.trump].__getitem__, moves)]

    def observe(
        self, view: SixtySixView, seat: int, score: Score, chosen: Sequence[int]
    ) -> Observation:
        rules, trump, lead = view.rules, view.trump, view.lead
        bit = _BITS[trump].__getitem__
        hand, led = sum(map(bit, view.hand)), bit(lead) if lead else 0
        turned = bit(view.turned) if view.turned else 0
        won, lost = sum(map(bit, view.won)), sum(map(bit, view.opponent_won))
        shown = sum(map(bit, view.shown)) if view.shown else 0
        known = sum(map(bit, view.opponent_shown)) if view.opponent_shown else 0
        lacks = sum(map(bit, view.opponent_lacks)) if view.opponent_lacks else 0
        unseen = _ALL[rules.deck_size] & ~(hand | led | turned | won | lost | known)
        beating = hand & _BEATERS[trump][lead] if lead else 0
        bits = _highest(hand, unseen & ~lacks | known)
        for group in (beating, unseen, lacks, known, shown, lost, won, turned, led, hand):
            bits = bits << _PACK | group
        points, theirs, closing = view.points, view.opponent_points, view.closing
        numbers = (
            lead is not None,
            POINTS[lead] / 11 if lead else 0,
            lead is not None and lead.suit is trump,
            points / GOAL if points < GOAL else 1,
            theirs / GOAL if theirs < GOAL else 1,
            points >= 33,
            theirs >= 33,
            points >= GOAL,
            theirs >= GOAL,
            bool(view.won),
            bool(view.opponent_won),
            view.pending_points and min(view.pending_points / GOAL, 1),
            view.opponent_pending_points and min(view.opponent_pending_points / GOAL, 1),
            len(view.hand) / rules.hand_size,
            (hand & _TRUMPS).bit_count() / len(_RANKS),
            view.stock_size / (rules.deck_size - 2 * rules.hand_size),
            view.stock_open,
            closing is not None and closing.seat == seat,
            closing is not None and closing.seat != seat,
            min(closing.defender_points / GOAL, 1) if closing else 0,
            closing is not None and closing.defender_tricks > 0,
            min(score.own / rules.target, 1),
            min(score.opponent / rules.target, 1),
        )
        return _LAYOUT.vector(bits, numbers)
