"""Search with hidden cards: deal them at random many times, and try every move in each world."""

from math import ceil, log2
from time import perf_counter

from tactics import Tactics

import upcard

MAX_MOVES = 8


def best_on_average(turn: upcard.Turn, tactics: Tactics, deadline: float) -> upcard.Move:
    """The move whose playouts go best.

    The moves meet the same worlds, so that luck cancels out between them. After each round the
    worse half is dropped, which leaves most of the playouts for the close decisions.
    """
    moves: list[upcard.Move] = tactics.ranked(turn.sample())[:MAX_MOVES]
    totals = dict.fromkeys(moves, 0.0)
    rounds = ceil(log2(len(moves)))
    for _ in range(rounds):
        for _ in range(tactics.playouts // (rounds * len(moves))):
            if perf_counter() > deadline:
                break
            world = turn.sample()
            for move in moves:
                totals[move] += tactics.playout(world.copy(), move)
        # The sort is stable: with a tie, or no time at all, the rule of thumb decides.
        moves.sort(key=totals.__getitem__, reverse=True)
        moves = moves[: ceil(len(moves) / 2)]
    return moves[0]
