"""Keeps count of the matches that a plug-in game has dropped by raising."""

from __future__ import annotations

from collections import Counter

from upcard_server.referee.game_fault import GameFault
from upcard_server.text import count
from upcard_server.workers.jobs import SittingJob, bots_of


class DroppedMatches:
    """Its words may name hidden cards, so they are for the host alone."""

    def __init__(self) -> None:
        self.total = 0
        self.first = ""
        """The first error, and how to bring it about."""
        self._last_moves: Counter[str] = Counter()

    def add(self, job: SittingJob, fault: GameFault) -> None:
        """Count one more."""
        names = [bot.name for bot in bots_of(job)]
        self.total += 1
        self.first = self.first or f"{fault}\n  seats:  {', '.join(names)}"
        if fault.mover is not None:
            self._last_moves[names[fault.mover]] += 1

    @property
    def tally(self) -> str:
        """How many there are, and whose moves came just before."""
        movers = ", ".join(f"{name} in {n:,}" for name, n in self._last_moves.most_common(10))
        words = f"That has dropped {count(self.total, 'match')}, and no bot forfeits for it."
        return f"{words} The last move was made by {movers}." if movers else words
