"""What all matches of a sitting have in common."""

from __future__ import annotations

from dataclasses import dataclass

from upcard.games.base import AnyGame
from upcard_server.game_spec import GameSpec
from upcard_server.games.loading import rules_of


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Plain values, so that they can travel to a worker."""

    game: GameSpec
    secret: bytes
    move_time_ms: int
    reserve_ms: int
    fresh_label: str | None = None
    """With one, each match has decks of its own. See `decks.match_secret`."""
    note_bytes: int = 0
    """How much of each seat's notes a sitting keeps. None are, where no match is stored."""

    @property
    def rules(self) -> AnyGame:
        """The game, ready to play. Raises `GameMissing`."""
        return rules_of(self.game)
