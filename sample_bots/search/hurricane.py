"""Rules of thumb for Hurricane and Scopa."""

from tactics import margin

from upcard import Card, HurricaneMove, HurricaneState, HurricaneView, Rank, Suit
from upcard.games.hurricane import PRIORITY, VALUES

DEPTH = 4
"""The moves in a playout. Later ones depend little on the first, and add mostly noise."""


class HurricaneTactics:
    """Plays each world a few moves on, and counts what both sides capture."""

    playouts = 80
    endgame_cards = 7

    def __init__(self, view: HurricaneView) -> None:
        self.worth = card_worths(view)

    def ranked(self, state: HurricaneState) -> list[HurricaneMove]:
        table = sum(map(VALUES.__getitem__, state.table))
        return sorted(state.legal_moves(), key=lambda move: self.rate(move, table), reverse=True)

    def playout(self, state: HurricaneState, move: HurricaneMove) -> float:
        seat = state.to_move
        before = list(map(len, state.won))
        state.apply(move)
        # A crowded table has thousands of captures, too many to list at every step.
        steps = DEPTH if state.stock else sum(map(len, state.hands)) + 1
        for _ in range(steps - 1 if len(state.table) < 12 else 0):
            state.apply(self.ranked(state)[0])
        if state.outcome:
            return margin(state, seat)
        gains = [
            state.hurricanes[side] + sum(map(self.worth.__getitem__, won[before[side] :]))
            for side, won in enumerate(state.won)
        ]
        return gains[seat] - gains[1 - seat]

    def rate(self, move: HurricaneMove, table: int) -> float:
        """Capture what is worth most, and leave no table that one card could empty."""
        card, takes = move
        if takes:
            gain = self.worth[card] + sum(map(self.worth.__getitem__, takes))
            left = table - VALUES[card]
        else:
            gain = -self.worth[card] / 2
            left = table + VALUES[card]
        if left == 0:
            return gain + 1
        return gain - 0.4 if left <= 10 else gain


def card_worths(view: HurricaneView) -> dict[Card, float]:
    """Roughly the share of a point that each card brings, given what has been won so far."""
    suit, piles = view.rules.scoring_suit, (view.won, view.opponent_won)
    for_cards = 0.07 if max(map(len, piles)) <= 20 else 0.01
    suit_open = all(sum(card.suit is suit for card in pile) <= 5 for pile in piles)
    best = [dict.fromkeys(Suit, 14) for _ in piles]
    for pile, highest in zip(piles, best, strict=True):
        for card in pile:
            highest[card.suit] = max(highest[card.suit], PRIORITY[card])
    worth = {}
    for card, priority in PRIORITY.items():
        worth[card] = for_cards + sum(max(0, priority - side[card.suit]) for side in best) / 50
        if card.suit is suit:
            worth[card] += 0.2 * suit_open + (card.rank is Rank.SEVEN)
    return worth
