"""Search with hidden cards: try each move in many worlds, and let the networks play on."""

from math import ceil, log2
from time import perf_counter

import numpy as np
from batch import Batch
from network import Floats, Networks
from position import Position
from worlds import deal_worlds

from upcard import Card, Move

MOST_MOVES = 6
DEPTH = 6
"""The positions in a playout. Later ones depend little on the first move, and add mostly noise."""
LAMBDA = 0.8
"""The weight of each position's worth in a playout, as a share of that of the one before."""
TRUST = 0.015
"""The worth that playouts must show to overrule a policy that likes another move e times more."""
DOUBT = 4
"""So many playouts are only half believed."""
FEWEST_WORLDS = 2
BATCH = 128
"""About how many playouts run together, and so between two looks at the clock."""


class Search:
    """For one position, whose moves are in the policy's order. `odds` are its `hunches`."""

    def __init__(
        self,
        networks: Networks,
        position: Position,
        odds: dict[Card, float],
        rng: np.random.Generator,
    ) -> None:
        self.networks, self.position, self.odds, self.rng = networks, position, odds, rng
        self.moves: list[Move] = position.moves[:MOST_MOVES]
        self.totals, self.tries = np.zeros(len(self.moves)), np.zeros(len(self.moves))
        self.spent = 0
        """The positions looked at so far."""

    def best(self, log_policy: Floats, effort: int, deadline: float) -> Move:
        """The move whose playouts go best, with a close call left to the policy.

        After each round the worse half is dropped, so most effort goes to the close decisions.
        """
        numbers = list(range(len(self.moves)))
        for rounds_left in range(ceil(log2(len(numbers))), 0, -1):
            limit = self.spent + (effort - self.spent) // rounds_left
            while perf_counter() < deadline:
                worlds = min(BATCH, (limit - self.spent) // (DEPTH + 1)) // len(numbers)
                if worlds < FEWEST_WORLDS:
                    break
                self.try_moves(numbers, worlds)
            # Few playouts are mostly luck, so their mean is drawn toward the mean of all moves.
            overall = self.totals.sum() / max(self.tries.sum(), 1)
            means = (self.totals + DOUBT * overall) / (self.tries + DOUBT)
            scores = means + TRUST * log_policy[: len(means)]
            numbers.sort(key=scores.__getitem__, reverse=True)
            numbers = numbers[: ceil(len(numbers) / 2)]
        return self.moves[numbers[0]]

    def worths(self) -> dict[Move, float]:
        """The mean worth, for the mover, of each move that has been tried."""
        return {self.moves[n]: self.totals[n] / self.tries[n] for n in np.flatnonzero(self.tries)}

    def try_moves(self, numbers: list[int], worlds: int) -> None:
        """The moves meet the same worlds, so that luck cancels out between them."""
        starts = []
        for world in deal_worlds(self.position, self.odds, worlds, self.rng):
            for number in numbers:
                starts.append(world.copy())
                starts[-1].play(self.moves[number])
        worths = self.position.sign * self.play_on(starts)
        self.totals[numbers] += worths.reshape(worlds, -1).sum(axis=0)
        self.tries[numbers] += worlds
        self.spent += len(starts)

    def play_on(self, positions: list[Position]) -> Floats:
        """Each position's worth for seat 0.

        Both seats play by the policy, and so see only their own cards. The worth is a mean of the
        critic's verdicts on the way, with the true result if the deal ends.
        """
        worths, weight = np.zeros(len(positions)), 1.0
        going = list(range(len(positions)))
        for depth in range(1, DEPTH + 1):
            for n in going:
                if not positions[n].moves:
                    worths[n] += weight * positions[n].result()
            going = [n for n in going if positions[n].moves]
            if not going:
                break
            live = [positions[n] for n in going]
            batch, share = Batch(live), weight if depth == DEPTH else weight * (1 - LAMBDA)
            signs = np.array([position.sign for position in live])
            worths[going] += share * signs * self.networks.critic(batch.both_hands)[:, 0]
            weight -= share
            self.spent += len(live)
            if depth < DEPTH:
                self.step(live, batch)
        return worths

    def step(self, positions: list[Position], batch: Batch) -> None:
        scores = batch.log_policy(self.networks.policy(batch.view))
        if not self.position.state.stock:
            # With nothing hidden, the policy's first choices would make every playout the same.
            scores += self.rng.gumbel(size=len(scores))
        for position, number in zip(positions, batch.best(scores).tolist(), strict=True):
            position.play(position.moves[number])
