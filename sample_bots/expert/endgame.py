"""Search with every card known: alpha-beta to the end of the deal."""

from math import inf
from time import perf_counter

from position import Position

from upcard import Move

MOVES_PER_EFFORT = 3
"""A move here costs about a third of a position that the networks look at."""


class TooBig(Exception):
    """The search has used up its effort or its time."""


def solve(start: Position, effort: int, deadline: float) -> Move | None:
    """The first move that is best against the best defence, or None if that takes too long."""
    if sum(map(len, start.state.hands)) > start.endgame_cards:
        return None
    moves_left = effort * MOVES_PER_EFFORT

    def best(position: Position, floor: float, ceiling: float) -> tuple[float, Move | None]:
        """The mover's worth and move. Worths past the floor or the ceiling are all alike."""
        nonlocal moves_left
        sign, chosen = position.sign, None
        for move in position.moves:
            moves_left -= 1
            if moves_left < 0 or perf_counter() > deadline:
                raise TooBig
            after = position.copy()
            after.play(move)
            if not after.moves:
                worth = sign * after.result()
            elif after.sign == sign:
                worth = best(after, floor, ceiling)[0]
            else:
                worth = -best(after, -ceiling, -floor)[0]
            if worth > floor:
                floor, chosen = worth, move
            if floor >= ceiling:  # The opponent has a better line than to allow this.
                break
        return floor, chosen

    try:
        return best(start, -inf, inf)[1]
    except TooBig:
        return None
