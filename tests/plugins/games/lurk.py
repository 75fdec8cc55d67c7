import os

import upcard

SHARP = "<img src=x onerror=alert(1)>\x1b[2J"


class LurkState(upcard.State):
    """The dealer sneaks about unnoticed and hides; the other then looks twice."""

    def __init__(self, dealer):
        self.hider, self.den, self.looked = dealer, None, []
        self.to_move, self.outcome = dealer, None

    def legal_moves(self):
        if self.den:
            return [f"look {x} {y}" for x in range(20) for y in range(15)]
        return ["sneak", "hide attic", "hide cellar"]

    def apply(self, move):
        if move.startswith("hide"):
            self.den, self.to_move = move, 1 - self.hider
        elif move.startswith("look"):
            self.looked.append([int(word) for word in move.split()[1:]])
        if len(self.looked) == 2:
            points = (-2, 2) if self.hider else (2, -2)
            self.outcome = upcard.Outcome(points, ((self.hider, f"chose {self.den}"),))

    def view(self, seat):
        rows = ["".join(".x"[[x, y] in self.looked] for x in range(20)) for y in range(4)]
        den = self.den if seat == self.hider else None
        return {"my_den": den, "field": "\n".join(rows), "sign": {"says": SHARP, "lit": True}}

    def as_seen(self, move, seat):
        if seat == self.to_move or self.den:
            return move
        return None if move == "sneak" else "hide"


class Lurk(upcard.Game):
    """# Hiding

    One player **hides**. <script>alert(1)</script> [Click](javascript:alert(1))
    """

    def chance(self, rng):
        return []

    def deal(self, deck, dealer):
        return LurkState(dealer)

    def describe_move(self, move, before, after):
        if os.environ.get("LURK_BREAKS"):
            raise RuntimeError("the den is in the attic")
        return f"looks at {move[5:]}" if move.startswith("look") else None
