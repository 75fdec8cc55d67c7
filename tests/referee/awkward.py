"""A plug-in game that is awkward in the one way that its option `way` names."""

import time
from typing import NamedTuple

import upcard

print("a game may print")


class Rules(NamedTuple):
    way: str = "plain"
    length: int = 2
    """Moves in a deal."""


class AwkwardState(upcard.State):
    def __init__(self, rules, deck, dealer):
        self.rules, self.deck, self.moves = rules, deck, []
        self.to_move, self.outcome = 1 if rules.way == "solo" else 1 - dealer, None
        self.unlucky = int(deck[0].removeprefix("secret")) % 3 == 0
        self.fail_if("deal", self.unlucky)
        self.fail_if("always", True)

    def fail_if(self, way, condition):
        if self.rules.way == way and condition:
            raise KeyError(self.deck[0])

    def legal_moves(self):
        self.fail_if("legal", self.unlucky and self.moves)
        return ["low", "high", "odd"] if self.rules.way == "provoked" else ["low", "high"]

    def apply(self, move):
        print("a game may print")
        self.fail_if("provoked", move == "odd")
        self.moves.append(move)
        if self.rules.way != "solo":
            self.to_move = 1 - self.to_move
        if self.rules.way == "slow":
            time.sleep(0.25)
        if self.rules.way == "asleep":
            time.sleep(1000)
        while self.rules.way == "busy" and self.unlucky:
            time.sleep(0.01)
        endless = self.rules.way == "endless" and self.unlucky
        if len(self.moves) >= self.rules.length and not endless:
            points = 2 if move == "high" else -1
            self.outcome = upcard.Outcome((points, -3) if self.to_move else (-3, points))

    def view(self, seat):
        self.fail_if("view", self.unlucky and self.moves)
        self.fail_if("result", self.unlucky and self.outcome)
        return "x" * 199_000 if self.rules.way == "large" else len(self.moves)

    def as_seen(self, move, seat):
        return move


class Awkward(upcard.Game):
    rules, deals = Rules(), 1

    def chance(self, rng):
        number = rng.randrange(10**9)
        if self.rules.way == "chance" and number % 3 == 0:
            raise KeyError(f"secret{number}")
        return [f"secret{number}"]

    def deal(self, deck, dealer):
        return AwkwardState(self.rules, deck, dealer)
