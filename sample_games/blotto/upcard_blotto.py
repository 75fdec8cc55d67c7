"""Blotto: a game with no cards, sealed moves and options."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import upcard

View = dict[str, Any]


class Rules(NamedTuple):
    fields: int = 5
    troops: int = 20


class BlottoState(upcard.State[View, str]):
    def __init__(self, rules: Rules, deck: Sequence[str], dealer: int) -> None:
        self.rules, self.values = rules, [int(word) for word in deck]
        self.sent: list[list[int]] = [[], []]  # By seat, and then by field.
        self.to_move, self.outcome = 1 - dealer, None

    @property
    def fought(self) -> int:
        """The fields to which both have sent troops. Those orders are open."""
        return min(map(len, self.sent))

    def lead(self, seat: int) -> int:
        battles = zip(self.values, self.sent[seat], self.sent[1 - seat], strict=False)
        return sum(value * ((own > other) - (own < other)) for value, own, other in battles)

    def legal_moves(self) -> list[str]:
        left = self.rules.troops - sum(self.sent[self.to_move])
        return [f"send {troops}" for troops in range(left + 1)]

    def apply(self, move: str) -> None:
        self.sent[self.to_move].append(int(move.split()[1]))
        self.to_move = 1 - self.to_move
        if self.fought == self.rules.fields:
            self.outcome = upcard.Outcome((self.lead(0), self.lead(1)))

    def view(self, seat: int) -> View:
        opponent_sent = self.sent[1 - seat][: self.fought]
        return {
            "fields": self.rules.fields,
            "values": self.values[: self.fought + 1],
            "sent": self.sent[seat],
            "opponent_sent": opponent_sent,
            "troops": self.rules.troops - sum(self.sent[seat]),
            "opponent_troops": self.rules.troops - sum(opponent_sent),
            "lead": self.lead(seat),
        }

    def as_seen(self, move: str, seat: int) -> str:
        return move if seat == self.to_move else "send"

    def hidden(self, seat: int) -> list[int | str]:
        sealed = [f"send {troops}" for troops in self.sent[1 - seat][self.fought :]]
        return [*self.values[self.fought + 1 :], *sealed]


class Blotto(upcard.Game[View, str]):
    """Each player has 20 troops, for five fields that are fought over one after another. A field
    is worth 1 to 6 points, which is shown when its turn comes.

    Both players send troops there in secret, and then the orders are opened. Whoever has sent more
    wins the field's points, and the other loses as many. Troops never come back.

    A match has four deals. The options `fields` and `troops` change the numbers.
    """

    deals = 4
    rules: Rules = Rules()

    def with_rules(self, rules: Rules) -> upcard.Game[View, str]:
        if not (1 <= rules.fields <= 50 and 1 <= rules.troops <= 200):
            raise ValueError("give 1 to 50 fields, and 1 to 200 troops")
        return super().with_rules(rules)

    def chance(self, rng: Random) -> list[str]:
        return [str(rng.randint(1, 6)) for _ in range(self.rules.fields)]

    def deal(self, deck: Sequence[str], dealer: int) -> BlottoState:
        return BlottoState(self.rules, deck, dealer)

    def describe_move(self, move: str, before: View, after: View) -> str:
        if len(after["opponent_sent"]) == len(before["opponent_sent"]):
            return "gives a sealed order" if move == "send" else f"sends {move[5:]} in secret"
        fewer, more = sorted([after["sent"][-1], after["opponent_sent"][-1]])
        return f"gives an order, and both are opened: {more} against {fewer}"
