"""A deal of 66 in play: what may be done, and what it does."""

from __future__ import annotations

from bisect import insort
from collections.abc import Sequence
from functools import lru_cache

from upcard.games.base import State
from upcard.games.cards import Card, Rank, Suit
from upcard.games.sixty_six import scoring
from upcard.games.sixty_six.values import (
    GOAL,
    POINTS,
    MarriageRule,
    SixtySixClosing,
    SixtySixMove,
    SixtySixRules,
    SixtySixView,
    StockRule,
    beats,
)

STOP = SixtySixMove(stop=True)
CLOSE = SixtySixMove(close=True)
EXCHANGE = SixtySixMove(exchange=True)
_PLAY = {card: SixtySixMove(card) for card in POINTS}
_PARTNER = {
    Card.of(rank, suit): Card.of(other, suit)
    for rank, other in ((Rank.KING, Rank.QUEEN), (Rank.QUEEN, Rank.KING))
    for suit in Suit
}
_MARRY = {card: SixtySixMove(card, marriage=True) for card in _PARTNER}
_MARRY_AND_STOP = {card: SixtySixMove(card, marriage=True, stop=True) for card in _PARTNER}


class SixtySixState(State[SixtySixView, SixtySixMove]):
    """One deal of 66. The lists are by seat, and `stock[0]` is the turned card."""

    __slots__ = ("closing", "lacks", "lead", "pending", "points", "rules", "shown", "trump", "won")

    def __init__(self, rules: SixtySixRules, deck: Sequence[Card], dealer: int) -> None:
        dealt = 2 * rules.hand_size
        first, second = sorted(deck[0:dealt:2]), sorted(deck[1:dealt:2])
        self.rules = rules
        self.hands = [second, first] if dealer == 0 else [first, second]
        self.stock = [deck[dealt], *deck[:dealt:-1]]
        self.trump = deck[dealt].suit
        self.to_move = 1 - dealer
        self.outcome = None
        self.lead: Card | None = None
        self.closing: SixtySixClosing | None = None
        self.points = [0, 0]
        self.pending = [0, 0]
        self.won: list[tuple[Card, ...]] = [(), ()]
        self.shown: list[tuple[Card, ...]] = [(), ()]
        self.lacks: list[tuple[Card, ...]] = [(), ()]

    def copy(self) -> SixtySixState:
        other = object.__new__(SixtySixState)
        other.rules, other.trump, other.closing = self.rules, self.trump, self.closing
        other.to_move, other.lead, other.outcome = self.to_move, self.lead, self.outcome
        other.hands, other.stock = [self.hands[0][:], self.hands[1][:]], self.stock[:]
        other.points, other.pending = self.points[:], self.pending[:]
        other.won, other.shown, other.lacks = self.won[:], self.shown[:], self.lacks[:]
        return other

    def view(self, seat: int) -> SixtySixView:
        cls, other = SixtySixView, 1 - seat
        # Only as a method call on a local name are so many keywords passed without a dict.
        return cls.__new__(
            cls,
            rules=self.rules,
            trump=self.trump,
            turned=self.stock[0] if self.stock else None,
            stock_size=len(self.stock),
            lead=self.lead,
            points=self.points[seat],
            opponent_points=self.points[other],
            pending_points=self.pending[seat],
            opponent_pending_points=self.pending[other],
            opponent_hand_size=len(self.hands[other]),
            closing=self.closing,
            hand=tuple(self.hands[seat]),
            won=self.won[seat],
            opponent_won=self.won[other],
            shown=self.shown[seat],
            opponent_shown=self.shown[other],
            opponent_lacks=self.lacks[other],
        )

    @property
    def stock_open(self) -> bool:
        """Whether cards are still being drawn."""
        return self.closing is None and bool(self.stock)

    def as_seen(self, move: SixtySixMove, seat: int) -> SixtySixMove:
        return move

    def hidden(self, seat: int) -> list[Card]:
        other = 1 - seat
        held = [card for card in self.hands[other] if card not in self.shown[other]]
        # An unseen card that the opponent is known to lack is known to be in the stock.
        return held + [card for card in self.stock[1:] if card not in self.lacks[other]]

    def legal_moves(self) -> list[SixtySixMove]:
        if self.outcome:
            return []
        hand, moves = self.hands[self.to_move], []
        if self.lead:
            for card in hand if self.stock_open else self._duty(hand, self.lead):
                moves.append(_PLAY[card])
            return moves
        points = self.points[self.to_move]
        if points >= GOAL:
            moves.append(STOP)
        couples = [card for card in hand if card in _PARTNER and _PARTNER[card] in hand]
        if couples and self._may_marry():
            moves += [_MARRY_AND_STOP[card] for card in couples if self._marriage_stops(card)]
            moves += [_MARRY[card] for card in couples]
        for card in hand:
            moves.append(_PLAY[card])
        if self._allows(self.rules.exchange) and self._lowest_trump() in hand:
            moves.append(EXCHANGE)
        if points < GOAL and self._allows(self.rules.close):
            moves.append(CLOSE)
        return moves

    def objection(self, move: SixtySixMove) -> str | None:
        hand, points, card = self.hands[self.to_move], self.points[self.to_move], move.card
        if move not in (STOP, CLOSE, EXCHANGE) and (
            card is None or move.close or move.exchange or (move.stop and not move.marriage)
        ):
            return "a move is a card, a card with a marriage (and a stop), or one word alone"
        if card and card not in hand:
            return f"{card} is not in the hand"
        if self.lead:
            if card is None or move.marriage:
                return "only the leader may announce, stop, close or exchange"
            return None if self.stock_open else self._broken_duty(card, self.lead)
        if card and move.marriage:
            return self._false_marriage(card, move.stop)
        if move.stop and points < GOAL:
            return f"stopping takes 66 points, not {points}"
        if move.close and not self._allows(self.rules.close):
            return f"the stock may be closed {_WHEN[self.rules.close]}"
        if move.close and points >= GOAL:
            return "the stock may be closed only below 66 points"
        if move.exchange and not self._allows(self.rules.exchange):
            return f"the turned card may be exchanged {_WHEN[self.rules.exchange]}"
        if move.exchange and self._lowest_trump() not in hand:
            return f"the exchange takes {self._lowest_trump()} in the hand"
        return None

    def apply(self, move: SixtySixMove) -> None:
        seat, card = self.to_move, move.card
        if card:
            self._give_up(seat, card)
            if self.lead:
                self._finish_trick(self.lead, card)
                return
            self.lead = card
            if move.marriage:
                self._announce(seat, card)
            if not move.stop:
                self.to_move = 1 - seat
                return
        if move.stop:
            self.outcome = scoring.after_stop(self._tally(), seat)
        elif move.close:
            other = 1 - seat
            self.closing = SixtySixClosing(seat, self.points[other], len(self.won[other]) // 2)
        else:
            turned, self.stock[0] = self.stock[0], self._lowest_trump()
            self._give_up(seat, self.stock[0])
            insort(self.hands[seat], turned)
            self._show(seat, turned)

    def _duty(self, hand: list[Card], lead: Card) -> list[Card]:
        """Follow suit (beating the lead, in some variants), else trump, else play any card."""
        suited = [card for card in hand if card.suit is lead.suit]
        if self.rules.must_beat:
            suited = [card for card in suited if POINTS[card] > POINTS[lead]] or suited
        return suited or [card for card in hand if card.suit is self.trump] or hand

    def _broken_duty(self, card: Card, lead: Card) -> str | None:
        allowed = self._duty(self.hands[self.to_move], lead)
        if card in allowed:
            return None
        if card.suit is lead.suit:
            duty = f"beat {lead}"
        else:
            duty = "follow suit" if allowed[0].suit is lead.suit else "trump when void"
        return f"with the stock closed or used up, the follower must {duty}"

    def _false_marriage(self, card: Card, stop: bool) -> str | None:
        if _PARTNER.get(card) not in self.hands[self.to_move]:
            return "a marriage takes the king and the queen of one suit in the hand"
        if not self._may_marry():
            if self.rules.marriage is MarriageRule.WHILE_OPEN:
                return "a marriage may be announced only while the stock is open"
            return "a marriage may be announced only after the first trick"
        if stop and not self._marriage_stops(card):
            return "stopping takes 66 points, and this marriage does not bring them"
        return None

    def _allows(self, rule: StockRule) -> bool:
        if rule is StockRule.NEVER or not self.stock_open:
            return False
        return rule is StockRule.WHILE_OPEN or (any(self.won) and len(self.stock) > 2)

    def _may_marry(self) -> bool:
        if self.rules.marriage is MarriageRule.WHILE_OPEN:
            return self.stock_open
        return self.rules.marriage is MarriageRule.ANY_LEAD or any(self.won)

    def _marriage_counts(self) -> bool:
        return self.rules.marriage is not MarriageRule.ANY_LEAD or bool(self.won[self.to_move])

    def _marriage_points(self, card: Card) -> int:
        return 40 if card.suit is self.trump else 20

    def _marriage_stops(self, card: Card) -> bool:
        total = self.points[self.to_move] + self._marriage_points(card)
        return total >= GOAL and self._marriage_counts()

    def _lowest_trump(self) -> Card:
        return Card.of(Rank.NINE if self.rules.deck_size == 24 else Rank.JACK, self.trump)

    def _announce(self, seat: int, card: Card) -> None:
        account = self.points if self._marriage_counts() else self.pending
        account[seat] += self._marriage_points(card)
        self._show(seat, _PARTNER[card])

    def _show(self, seat: int, card: Card) -> None:
        self.shown[seat] = tuple(sorted({*self.shown[seat], card}))

    def _give_up(self, seat: int, card: Card) -> None:
        self.hands[seat].remove(card)
        if card in self.shown[seat]:
            self.shown[seat] = tuple([other for other in self.shown[seat] if other != card])

    def _finish_trick(self, lead: Card, card: Card) -> None:
        follower = self.to_move
        winner = follower if beats(card, lead, self.trump) else 1 - follower
        self.won[winner] += (lead, card)
        self.points[winner] += POINTS[lead] + POINTS[card] + self.pending[winner]
        self.pending[winner] = 0
        self.to_move, self.lead = winner, None
        if self.stock_open:
            insort(self.hands[winner], self.stock.pop())
            drawn = self.stock.pop()
            insort(self.hands[1 - winner], drawn)
            if not self.stock:
                self._show(1 - winner, drawn)
        elif not self.hands[winner]:
            self.outcome = scoring.after_last_trick(self._tally(), winner)
        elif card.suit is not lead.suit or self.rules.must_beat:
            self._note_lacks(follower, lead, card)

    def _note_lacks(self, seat: int, lead: Card, card: Card) -> None:
        """The follower holds no card that the duty would have made them play instead."""
        if card.suit is lead.suit:
            if POINTS[card] > POINTS[lead]:
                return
            suits, above = (lead.suit, lead.suit), POINTS[lead]
        else:
            suits, above = (lead.suit, lead.suit if card.suit is self.trump else self.trump), -1
        self.lacks[seat] = _also_lacking(self.lacks[seat], self.rules, suits, above)

    def _tally(self) -> scoring.Tally:
        tricks = [len(self.won[0]) // 2, len(self.won[1]) // 2]
        return scoring.Tally(self.rules, self.points, tricks, self.closing)


@lru_cache(4096)
def _also_lacking(
    lacks: tuple[Card, ...], rules: SixtySixRules, suits: tuple[Suit, Suit], above: int
) -> tuple[Card, ...]:
    more = [card for card in rules.cards if card.suit in suits and POINTS[card] > above]
    return tuple(sorted({*lacks, *more}))


_WHEN = {
    StockRule.NEVER: "only in other variants",
    StockRule.WHILE_OPEN: "only while the stock is open",
    StockRule.MID_DEAL: "only after the first trick, while the open stock has over two cards",
}
