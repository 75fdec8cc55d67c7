"""The score of a match: whose deal it is, and when somebody has won."""

from __future__ import annotations

from upcard.games.base import AnyGame, Points

MAX_DEALS = 40
"""In a race to a target, unless the game says otherwise."""
LONG_TARGET = 17
LONG_DEALS = 100
"""In a house rule of a built-in game whose target is `LONG_TARGET` or more."""


def deals_for(target: int) -> int:
    """The most deals for a built-in game's target: enough that matches end by reaching it."""
    return LONG_DEALS if target >= LONG_TARGET else MAX_DEALS


def most_deals(game: AnyGame) -> int:
    """After so many deals, the higher score wins. With no target, each seat deals once."""
    return game.deals or (MAX_DEALS if game.target else 2)


class Scoresheet:
    """Adds up deals until the match is over."""

    def __init__(self, game: AnyGame, first_dealer: int) -> None:
        self.game = game
        self.dealer = first_dealer
        self.deals = 0
        self.score: Points = (0, 0)
        self.decider = False
        """Whether the next deal is judged on its own points alone."""
        self.over = False
        self.winner: int | None = None

    def record(self, points: Points) -> None:
        """Enter a finished deal."""
        self.score = (self.score[0] + points[0], self.score[1] + points[1])
        self.deals += 1
        self.dealer = 1 - self.dealer
        target, last = self.game.target, self.deals == most_deals(self.game)
        if self.decider:
            self.winner = leader(points)
        elif target and self.game.deciders and min(self.score) >= target:
            self.decider = True
        elif target and max(self.score) >= target:
            self.winner = leader(self.score)
        if self.winner is None and last:
            self.winner = leader(self.score)
        self.over = self.winner is not None or last


def leader(points: Points) -> int | None:
    """The seat with the higher figure, or None if they are level."""
    if points[0] == points[1]:
        return None
    return 0 if points[0] > points[1] else 1
