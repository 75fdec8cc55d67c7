"""66 and its variants as numbers. Suit 0 is always trumps, so what is learnt holds for any."""

from __future__ import annotations

from collections.abc import Sequence

from upcard.games.cards import Card, Rank, Suit
from upcard.games.sixty_six.values import GOAL, POINTS, SixtySixMove, SixtySixView, beats
from upcard.learn.base import Encoding, Observation, Score, named, vector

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
_STARTS = range(0, len(_GROUPS) * len(_CARDS), len(_CARDS))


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


_PLACES = {trump: {card: n for n, card in enumerate(_in_order(trump))} for trump in Suit}
_ACTIONS = {trump: {move: (n,) for n, move in enumerate(_moves(trump))} for trump in Suit}
_HIGHER = {
    card: frozenset(c for c in POINTS if c.suit is card.suit and POINTS[c] > POINTS[card])
    for card in POINTS
}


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
        rules, trump, hand, lead = view.rules, view.trump, view.hand, view.lead
        unseen = set(rules.cards).difference(
            hand, view.won, view.opponent_won, view.opponent_shown, (view.turned, lead)
        )
        against = unseen.difference(view.opponent_lacks).union(view.opponent_shown)
        groups = (
            hand,
            (lead,) if lead else (),
            (view.turned,) if view.turned else (),
            view.won,
            view.opponent_won,
            view.shown,
            view.opponent_shown,
            view.opponent_lacks,
            unseen,
            [card for card in hand if beats(card, lead, trump)] if lead else (),
            [card for card in hand if against.isdisjoint(_HIGHER[card])],
        )
        place = _PLACES[trump]
        ones = [at + place[c] for at, cards in zip(_STARTS, groups, strict=True) for c in cards]
        points, theirs, closing = view.points, view.opponent_points, view.closing
        numbers = (
            lead is not None,
            POINTS[lead] / 11 if lead else 0,
            lead is not None and lead.suit is trump,
            min(points / GOAL, 1),
            min(theirs / GOAL, 1),
            points >= 33,
            theirs >= 33,
            points >= GOAL,
            theirs >= GOAL,
            bool(view.won),
            bool(view.opponent_won),
            min(view.pending_points / GOAL, 1),
            min(view.opponent_pending_points / GOAL, 1),
            len(hand) / rules.hand_size,
            [card.suit for card in hand].count(trump) / len(_RANKS),
            view.stock_size / (rules.deck_size - 2 * rules.hand_size),
            view.stock_open,
            closing is not None and closing.seat == seat,
            closing is not None and closing.seat != seat,
            min(closing.defender_points / GOAL, 1) if closing else 0,
            closing is not None and closing.defender_tricks > 0,
            min(score.own / rules.target, 1),
            min(score.opponent / rules.target, 1),
        )
        return vector(len(self.features), ones, numbers)
