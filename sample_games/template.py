"""A game for Upcard. It works as it is: change it a step at a time, and run its test each time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import upcard

View = dict[str, Any]
RANKS = "9TJQKA"  # From the lowest. T is the ten.


class TemplateState(upcard.State[View, str]):
    """One deal, with all its secrets. Bots never get this. The players are seats 0 and 1."""

    def __init__(self, deck: Sequence[str], dealer: int) -> None:
        # All luck is in the deck, which is shuffled already. Never use the random module.
        self.held = [list(deck[0:3]), list(deck[3:6])]
        self.undealt = list(deck[6:])
        self.face_down: str | None = None
        self.tricks: list[list[str]] = []  # Each has seat 0's card, and then seat 1's.
        self.to_move = 1 - dealer  # Whose turn it is.
        self.outcome = None  # Set this to end the deal.

    def legal_moves(self) -> list[str]:
        """What the seat to move may do."""
        return list(self.held[self.to_move])

    def apply(self, move: str) -> None:
        """Make one of the legal moves."""
        seat = self.to_move
        self.held[seat].remove(move)
        self.to_move = 1 - seat
        if self.face_down is None:
            self.face_down = move
            return
        self.tricks.append([move, self.face_down] if seat == 0 else [self.face_down, move])
        self.face_down = None
        if not self.held[seat]:
            self.outcome = upcard.Outcome((self.points(0), self.points(1)))

    def points(self, seat: int) -> int:
        return sum(
            number
            for number, trick in enumerate(self.tricks, 1)
            if RANKS.index(trick[seat][0]) > RANKS.index(trick[1 - seat][0])
        )

    def view(self, seat: int) -> View:
        """All that this seat may know. Its bot gets it as turn.view."""
        return {"hand": self.held[seat], "tricks": self.tricks, "points": self.points(seat)}

    def as_seen(self, move: str, seat: int) -> str:
        """How this seat sees a move that is about to be made. Its bot gets it in turn.history."""
        if seat != self.to_move and self.face_down is None:
            return "face down"
        return move

    def hidden(self, seat: int) -> list[str]:
        """The cards and moves that this seat must not know now. The test checks that it cannot."""
        secrets = self.held[1 - seat] + self.undealt
        if self.face_down and seat == self.to_move:
            secrets.append(self.face_down)
        return secrets


# The docstring of this class is the game's rules page.
class Template(upcard.Game[View, str]):
    """Each player gets three cards, from a pack of nines, tens, jacks, queens, kings and aces.

    The dealer's opponent lays a card face down, and the dealer answers it. Both are shown, and the
    higher rank takes the trick. The first trick is worth 1 point, the second 2 and the third 3.

    The higher score after six deals wins.
    """

    name = "template"
    cards = tuple(rank + suit for rank in RANKS for suit in "CDHS")
    deals = 6

    def deal(self, deck: Sequence[str], dealer: int) -> TemplateState:
        return TemplateState(deck, dealer)
