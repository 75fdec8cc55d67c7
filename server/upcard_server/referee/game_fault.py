"""A plug-in game's fault, as opposed to a bot's."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class GameFault:
    """The game has raised. It may name hidden cards, so it is for the host alone."""

    error: str
    steps: str = ""
    """The deal and the moves that lead to it."""
    number: int | None = None
    """The match that was dropped, unless this was in a check."""
    mover: int | None = None
    """The seat that made the deal's last move, if any was made."""

    def __str__(self) -> str:
        return f"{self.error}\n{self.steps}".strip()
