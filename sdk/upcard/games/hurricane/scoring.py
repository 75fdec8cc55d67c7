"""What a deal of Hurricane is worth."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from upcard.games.base import Outcome
from upcard.games.cards import Card, Rank, Suit
from upcard.games.hurricane.values import VALUES, HurricaneRules
from upcard.games.match import leader

_BY_VALUE = {7: 21, 6: 18, 1: 16, 5: 15, 4: 14, 3: 13, 2: 12, 10: 10, 9: 9, 8: 8}

PRIORITY = {card: _BY_VALUE[value] for card, value in VALUES.items()}
"""What each card counts toward the priority."""


def best_of_each_suit(cards: Iterable[Card]) -> dict[Suit, Card]:
    """The cards that count toward the priority."""
    return {card.suit: card for card in sorted(cards, key=lambda card: PRIORITY[card])}


def priority(cards: Iterable[Card], rules: HurricaneRules) -> int:
    """The sum of the best card in each suit."""
    best = best_of_each_suit(cards)
    if rules.priority_needs_all_suits and len(best) < len(Suit):
        return 0
    counts = [PRIORITY[card] for card in best.values()]
    return sum([max(count, 10) for count in counts] if rules.equal_courts else counts)


def score(rules: HurricaneRules, won: Sequence[Sequence[Card]], hurricanes: list[int]) -> Outcome:
    """Score a finished deal from each seat's cards and hurricanes."""
    suit = rules.scoring_suit
    suit_name, seven = suit.name.lower(), Card.of(Rank.SEVEN, suit)
    points = hurricanes[:]
    reasons: list[tuple[int | None, str]] = [
        (seat, f"scores {count} for {'a hurricane' if count == 1 else 'hurricanes'}")
        for seat, count in enumerate(hurricanes)
        if count
    ]
    for name, counts in (
        ("most cards", [len(cards) for cards in won]),
        (f"most {suit_name}", [[card.suit for card in cards].count(suit) for cards in won]),
        ("the priority", [priority(cards, rules) for cards in won]),
    ):
        seat = leader((counts[0], counts[1]))
        if seat is None:
            reasons.append((None, f"nobody scores for {name}: {counts[0]} each"))
        else:
            points[seat] += 1
            reasons.append((seat, f"scores 1 for {name}: {counts[seat]} to {counts[1 - seat]}"))
    for seat, cards in enumerate(won):
        if seven in cards:
            points[seat] += 1
            reasons.append((seat, f"scores 1 for the 7 of {suit_name}"))
    return Outcome((points[0], points[1]), tuple(reasons))
