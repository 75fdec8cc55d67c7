"""Search with every card known: alpha-beta to the end of the deal."""

from math import inf
from time import perf_counter
from typing import Any

from tactics import State, Tactics, margin

MAX_POSITIONS = 1500


class TooBig(Exception):
    """The search has used up its positions or its time."""


def solve(start: State, tactics: Tactics, deadline: float) -> Any:
    """The move that scores most against the best defence, or None if that takes too long."""
    if sum(map(len, start.hands)) > tactics.endgame_cards:
        return None
    positions = 0

    def best(state: State, floor: float, ceiling: float) -> tuple[float, Any]:
        """The mover's margin and move. Margins past the floor or the ceiling are all alike."""
        nonlocal positions
        seat, chosen = state.to_move, None
        for move in tactics.ranked(state):
            positions += 1
            if positions > MAX_POSITIONS or perf_counter() > deadline:
                raise TooBig
            after = state.copy()
            after.apply(move)
            value: float
            if after.outcome:
                value = margin(after, seat)
            elif after.to_move == seat:  # The winner of a trick moves again.
                value = best(after, floor, ceiling)[0]
            else:
                value = -best(after, -ceiling, -floor)[0]
            if value > floor:
                floor, chosen = value, move
            if floor >= ceiling:  # The opponent has a better line than to allow this.
                break
        return floor, chosen

    try:
        return best(start, -inf, inf)[1]
    except TooBig:
        return None
