"""A deal of Hurricane in play: what may be done, and what it does."""

from __future__ import annotations

from bisect import insort
from collections.abc import Sequence

from upcard.games.base import State
from upcard.games.cards import Card
from upcard.games.hurricane import scoring
from upcard.games.hurricane.captures import captures
from upcard.games.hurricane.values import VALUES, HurricaneMove, HurricaneRules, HurricaneView

_LAY = {card: HurricaneMove(card) for card in VALUES}


class HurricaneState(State[HurricaneView, HurricaneMove]):
    """One deal of Hurricane. The lists of two are by seat."""

    __slots__ = ("hurricanes", "last_capturer", "rules", "table", "won")

    def __init__(self, rules: HurricaneRules, deck: Sequence[Card], dealer: int) -> None:
        self.rules = rules
        self.to_move = 1 - dealer
        self.outcome = None
        # The table's four cards interrupt the first round of threes.
        self.table = sorted(deck[3:7])
        self.stock = [*deck[:3], *deck[7:]][::-1]
        self.hands = [[], []]
        self.won: list[tuple[Card, ...]] = [(), ()]
        self.hurricanes = [0, 0]
        self.last_capturer: int | None = None
        self._deal_hands()

    def copy(self) -> HurricaneState:
        other = object.__new__(HurricaneState)
        other.rules, other.to_move, other.outcome = self.rules, self.to_move, self.outcome
        other.hands, other.stock = [self.hands[0][:], self.hands[1][:]], self.stock[:]
        other.table, other.won = self.table[:], self.won[:]
        other.hurricanes, other.last_capturer = self.hurricanes[:], self.last_capturer
        return other

    def view(self, seat: int) -> HurricaneView:
        cls, other = HurricaneView, 1 - seat
        # Only as a method call on a local name are so many keywords passed without a dict.
        return cls.__new__(
            cls,
            rules=self.rules,
            stock_size=len(self.stock),
            opponent_hand_size=len(self.hands[other]),
            hurricanes=self.hurricanes[seat],
            opponent_hurricanes=self.hurricanes[other],
            last_capturer=self.last_capturer,
            hand=tuple(self.hands[seat]),
            table=tuple(self.table),
            won=self.won[seat],
            opponent_won=self.won[other],
        )

    def as_seen(self, move: HurricaneMove, seat: int) -> HurricaneMove:
        return move

    def hidden(self, seat: int) -> list[Card]:
        return self.hands[1 - seat] + self.stock

    def legal_moves(self) -> list[HurricaneMove]:
        if self.outcome:
            return []
        hand = self.hands[self.to_move]
        moves, lays = captures(hand, self.table), hand
        if self.rules.must_capture:
            equals = {move.card for move in moves if len(move.takes) == 1}
            moves = [move for move in moves if len(move.takes) == 1 or move.card not in equals]
            lays = [card for card in hand if all(move.card != card for move in moves)]
        for card in lays:
            moves.append(_LAY[card])
        return moves

    def objection(self, move: HurricaneMove) -> str | None:
        card, takes = move
        if card not in self.hands[self.to_move]:
            return f"{card} is not in the hand"
        for taken in takes:
            if taken not in self.table:
                return f"{taken} is not on the table"
            if takes.count(taken) > 1:
                return f"{taken} cannot be captured twice"
        value, total = VALUES[card], sum(VALUES[taken] for taken in takes)
        if takes and total != value:
            return f"the captured cards must add up to {value}, not {total}"
        if self.rules.must_capture:
            if not takes and captures([card], self.table):
                return "a card that can capture must do so"
            if len(takes) > 1 and any(VALUES[other] == value for other in self.table):
                return "an equal card must be captured before a sum"
        return None

    def apply(self, move: HurricaneMove) -> None:
        seat, (card, takes) = self.to_move, move
        self.hands[seat].remove(card)
        self.to_move = 1 - seat
        round_over = not self.hands[1 - seat]
        if takes:
            for taken in takes:
                self.table.remove(taken)
            self.won[seat] += (card, *takes)
            self.last_capturer = seat
            if not self.table and (self.rules.last_play_scores or self.stock or not round_over):
                self.hurricanes[seat] += 1
        else:
            insort(self.table, card)
        if round_over and self.stock:
            self._deal_hands()
        elif round_over:
            self._finish()

    def _deal_hands(self) -> None:
        """In threes, starting with the non-dealer, who is to move whenever the hands are empty."""
        first, second = self.hands[self.to_move], self.hands[1 - self.to_move]
        for _ in range(self.rules.hand_size // 3):
            first += self.stock[-3:]
            second += self.stock[-6:-3]
            del self.stock[-6:]
        first.sort()
        second.sort()

    def _finish(self) -> None:
        if self.last_capturer is not None:
            self.won[self.last_capturer] += tuple(self.table)
            self.table = []
        self.outcome = scoring.score(self.rules, self.won, self.hurricanes)
