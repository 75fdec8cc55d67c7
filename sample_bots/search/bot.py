"""Looks ahead: solves the endgame when every card is known, and samples worlds until then."""

import gc
from time import perf_counter

from endgame import solve
from hurricane import HurricaneTactics
from sixty_six import SixtySixTactics
from tactics import Tactics
from worlds import best_on_average

import upcard


def choose(turn: upcard.Turn) -> upcard.Move:
    moves: list[upcard.Move] = turn.legal_moves
    if len(moves) == 1:
        return moves[0]
    # Effort is a count, so that a seeded league repeats. The deadline is only a safety net, and
    # leaves most of the time for the trip to the referee and for a busy machine.
    deadline = perf_counter() + turn.move_time / 5 + turn.reserve / 100
    tactics = tactics_for(turn)
    # Once the stock is used up, the unseen cards are the opponent's hand.
    solved = None if turn.view.stock_size else solve(turn.sample(), tactics, deadline)
    return solved or best_on_average(turn, tactics, deadline)


def tactics_for(turn: upcard.Turn) -> Tactics:
    if isinstance(turn, upcard.SixtySixTurn):
        return SixtySixTactics(turn.view)
    if isinstance(turn, upcard.HurricaneTurn):
        return HurricaneTactics(turn.view)
    raise NotImplementedError(f"search does not play {turn.game}")


if __name__ == "__main__":
    # Two pauses that should not fall on the clock: the SDK indexes Hurricane's captures on first
    # use, and a full garbage collection walks through everything that was imported.
    upcard.play(lambda turn: turn.legal_moves[0], lambda turn: turn.legal_moves[0], "hurricane", 0)
    gc.freeze()
    upcard.run(choose)
