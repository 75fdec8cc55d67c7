"""Briscola for two, in one file: upcard league random r2=random --game briscola.py"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any

import upcard
from upcard import Card

RANKS = "24567JQK3A"  # From the lowest. The queen stands for the Italian knight.
POINTS = {"A": 11, "3": 10, "K": 4, "Q": 3, "J": 2}
PACK = [Card(rank + suit) for rank in RANKS for suit in "CDHS"]
View = dict[str, Any]


def points(cards: Sequence[Card | str]) -> int:
    return sum(POINTS.get(str(card)[0], 0) for card in cards)


def beats(card: Card, lead: Card, trump: upcard.Suit) -> bool:
    if card.suit is lead.suit:
        return RANKS.index(str(card.rank)) > RANKS.index(str(lead.rank))
    return card.suit is trump


class BriscolaState(upcard.State[View, Card]):
    def __init__(self, deck: Sequence[Card], dealer: int) -> None:
        first, second = sorted(deck[0:6:2]), sorted(deck[1:6:2])
        self.hands = [first, second] if dealer else [second, first]
        self.turned = deck[6]
        self.stock = [self.turned, *reversed(deck[7:])]  # Cards are drawn from the end.
        self.won: list[list[Card]] = [[], []]
        self.lead: Card | None = None
        self.to_move, self.outcome = 1 - dealer, None

    def legal_moves(self) -> list[Card]:
        return list(self.hands[self.to_move])

    def apply(self, move: Card) -> None:
        seat = self.to_move
        self.hands[seat].remove(move)
        if self.lead is None:
            self.lead, self.to_move = move, 1 - seat
            return
        winner = seat if beats(move, self.lead, self.turned.suit) else 1 - seat
        self.won[winner] += [self.lead, move]
        self.lead, self.to_move = None, winner
        if self.stock:
            for drawer in (winner, 1 - winner):
                self.hands[drawer] = sorted([*self.hands[drawer], self.stock.pop()])
        elif not self.hands[winner]:
            totals = [points(cards) for cards in self.won]
            reasons = tuple((seat, f"has {totals[seat]} card points") for seat in (0, 1))
            self.outcome = upcard.Outcome((int(totals[0] > 60), int(totals[1] > 60)), reasons)

    def view(self, seat: int) -> View:
        return {
            "hand": self.hands[seat],
            "opponent_hand_size": len(self.hands[1 - seat]),
            "lead": self.lead,
            "turned": self.turned,
            "stock_size": len(self.stock),
            "won": self.won[seat],
            "opponent_won": self.won[1 - seat],
        }

    def as_seen(self, move: Card, seat: int) -> Card:
        return move

    def hidden(self, seat: int) -> list[Card]:
        return [card for card in self.hands[1 - seat] + self.stock if card != self.turned]


class Briscola(upcard.Game[View, Card]):
    """The pack has 40 cards. From the highest, with their points: ace 11, three 10, king 4,
    queen 3, jack 2, and then 7, 6, 5, 4 and 2, which are worth nothing.

    Each player gets three cards. The next is turned up under the stock, and its suit is trumps.
    The dealer's opponent leads. Any card may be played: there is no duty to follow suit. The
    higher trump takes the trick, or else the higher card of the suit that was led. The winner
    draws first and leads next. The turned card is the last to be drawn.

    Whoever takes 61 or more of the 120 card points wins the deal. At 60 each, nobody does.
    The first to win three deals wins the match.
    """

    cards = PACK
    target = 3

    def deal(self, deck: Sequence[Card], dealer: int) -> BriscolaState:
        return BriscolaState(deck, dealer)

    @staticmethod
    def sample(view: View, seat: int, rng: Random) -> BriscolaState:
        state = BriscolaState(PACK, dealer=1 - seat)
        hand, won, lost = ([*map(Card, view[key])] for key in ("hand", "won", "opponent_won"))
        state.turned, state.lead = Card(view["turned"]), view["lead"] and Card(view["lead"])
        unseen = [card for card in PACK if card not in {*hand, *won, *lost, state.lead}]
        rng.shuffle(unseen)
        unseen.sort(key=lambda card: card != state.turned)  # It is at the bottom, if anywhere.
        state.stock, theirs = unseen[: view["stock_size"]], sorted(unseen[view["stock_size"] :])
        state.hands = [theirs, hand] if seat else [hand, theirs]
        state.won = [lost, won] if seat else [won, lost]
        return state

    def card_table(self, view: View) -> upcard.CardTable:
        return upcard.CardTable(
            hand=view["hand"],
            opponent_hand_size=view["opponent_hand_size"],
            middle=[view["lead"]] if view["lead"] else [],
            won=view["won"],
            opponent_won=view["opponent_won"],
            stock_size=view["stock_size"],
            turned=view["turned"] if view["stock_size"] else None,
            trump=Card(view["turned"]).suit,
            tally=points(view["won"]),
            opponent_tally=points(view["opponent_won"]),
        )

    def features(self, view: View) -> list[float]:
        """For upcard.learn. The moves are the cards, so they need no list of their own."""
        groups = view["hand"], [view["lead"]], [view["turned"]], view["won"], view["opponent_won"]
        return [
            *(str(card) in group for group in groups for card in PACK),
            *(card.suit is Card(view["turned"]).suit for card in PACK),
            points(view["won"]) / 120,
            points(view["opponent_won"]) / 120,
            view["stock_size"] / 34,
        ]

    def describe_move(self, move: str, before: View, after: View) -> str:
        if not before["lead"]:
            return f"leads {move}"
        takes = beats(Card(move), Card(before["lead"]), Card(before["turned"]).suit)
        return f"plays {move}, and {'takes' if takes else 'loses'} the trick"
