"""Plays for the match: networks from self-play pick the promising moves, and search tests them."""

import gc
from functools import cache
from pathlib import Path
from time import perf_counter

import numpy as np
from batch import Batch
from endgame import solve
from hurricane import HurricanePosition
from network import Networks
from playouts import Search
from position import Position
from sixty_six import SixtySixPosition
from stakes import FAR, Stakes
from worlds import hunches

import upcard
from upcard.games.base import by_seat

EFFORT = upcard.param("effort", 1500)
"""How many positions a decision may look at on the usual clock. With 0, the policy alone plays."""
USUAL_TIME, LONGEST_TIME, NO_CLOCK = 0.2, 2, 3600


def choose(turn: upcard.Turn) -> upcard.Move:
    # Effort is a count, so that a seeded league repeats. The deadline is only a safety net.
    deadline = perf_counter() + turn.move_time / 2 + turn.reserve / 50
    seconds = USUAL_TIME if turn.move_time >= NO_CLOCK else min(turn.move_time, LONGEST_TIME)
    effort = round(EFFORT * seconds / USUAL_TIME)

    position = position_of(turn)
    moves: list[upcard.Move] = position.moves
    if len(moves) == 1:
        return moves[0]
    networks, batch = networks_for(position.name), Batch([position])
    outputs = networks.policy(batch.view)
    log_policy = batch.log_policy(outputs)
    order = np.argsort(-log_policy, kind="stable")
    position.moves = [moves[number] for number in order]

    # Once the stock is used up, the hidden cards are the opponent's hand.
    if not turn.view.stock_size and (solved := solve(position, effort, deadline)):
        turn.note("solved")
        return solved
    rng = np.random.default_rng(turn.rng.getrandbits(64))
    search = Search(networks, position, hunches(position, batch, outputs), rng)
    move = search.best(log_policy[order], effort, deadline)
    turn.note(", ".join(f"{tried} {worth:+.2f}" for tried, worth in search.worths().items()))
    return move


def position_of(turn: upcard.Turn) -> Position:
    """The turn's position, with the hidden cards anywhere that they could be."""
    kind = SixtySixPosition if isinstance(turn, upcard.SixtySixTurn) else HurricanePosition
    state, rules = turn.sample(), turn.view.rules
    scores = by_seat(turn.seat, turn.score, turn.opponent_score)
    first, second = (max(1, min(FAR, rules.target - score)) for score in scores)
    stakes = Stakes((first, second), getattr(rules, "deciders", False), kind.usual_points)
    if turn.decider:
        stakes = stakes._replace(needs=(1, 1), deciders=False)
    last = dict(turn.history)
    return kind(state, stakes, [last.get(0), last.get(1)])


@cache
def networks_for(family: str) -> Networks:
    return Networks.load(Path(__file__).with_name(f"{family}.npz"))


if __name__ == "__main__":
    # Pauses that should not fall on the clock: reading the weights, the SDK's first search for
    # captures, and a garbage collection that walks through everything imported.
    for family in (SixtySixPosition, HurricanePosition):
        networks_for(family.name)
    upcard.Match("hurricane").state.legal_moves()
    gc.freeze()
    upcard.run(choose)
