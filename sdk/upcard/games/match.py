"""The score of a match: whose deal it is, and when somebody has won."""

from __future__ import annotations

from upcard.games.base import AnyGame, Points

MAX_DEALS = 40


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
        if self.decider:
            self.winner = leader(points)
        elif self.game.deciders and min(self.score) >= self.game.target:
            self.decider = True
        elif max(self.score) >= self.game.target:
            self.winner = leader(self.score)
        if self.winner is None and self.deals == MAX_DEALS:
            self.winner = leader(self.score)
        self.over = self.winner is not None or self.deals == MAX_DEALS


def leader(points: Points) -> int | None:
    """The seat with the higher figure, or None if they are level."""
    if points[0] == points[1]:
        return None
    return 0 if points[0] > points[1] else 1
