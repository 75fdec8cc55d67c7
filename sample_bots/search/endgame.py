"""Search with every card known: alpha-beta to the end of the deal."""

from math import inf
from time import perf_counter

from tactics import State, Tactics, margin

from upcard import Move

MAX_LISTED = 3000
"""How many moves one search may list, over all its positions."""


class TooBig(Exception):
    """The search has used up its count or its time."""


def solve(start: State, tactics: Tactics, deadline: float) -> Move | None:
    """The move that scores most against the best defence, or None if that takes too long."""
    if sum(map(len, start.hands)) > tactics.endgame_cards:
        return None
    listed = 0

    def best(state: State, floor: float, ceiling: float) -> tuple[float, Move | None]:
        """The mover's margin and move. Margins past the floor or the ceiling are all alike."""
        nonlocal listed
        seat, chosen = state.to_move, None
        moves = tactics.ranked(state)
        listed += len(moves)
        for move in moves:
            if listed > MAX_LISTED or perf_counter() > deadline:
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
