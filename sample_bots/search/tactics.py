"""What the two searches need to be told about a game."""

from typing import Any, Protocol

import upcard

State = upcard.State[Any, Any]


class Tactics(Protocol):
    """Rules of thumb for one game, made afresh for each turn."""

    playouts: int
    """How many playouts one decision may use."""
    endgame_cards: int
    """The most cards, in both hands together, that are worth trying to solve."""

    def ranked(self, state: Any, /) -> list[Any]:
        """The moves worth a look, the most promising first."""

    def playout(self, state: Any, move: Any, /) -> float:
        """Make the move, play on by rule of thumb, and say how well it went for the mover."""


def margin(state: State, seat: int) -> int:
    """By how many points the seat has won a finished deal."""
    assert state.outcome
    return state.outcome.points[seat] - state.outcome.points[1 - seat]
