"""What all matches of a sitting have in common."""

from __future__ import annotations

from dataclasses import dataclass

from upcard.games import GAMES
from upcard.games.base import AnyGame


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Plain values, so that they can travel to a worker."""

    game: str
    secret: bytes
    move_time_ms: int
    reserve_ms: int
    fresh_label: str | None = None
    """With one, each match has decks of its own. See `decks.match_secret`."""

    @property
    def rules(self) -> AnyGame:
        """The game of that name."""
        return GAMES[self.game]
