"""Measures how often a duel's verdict is wrong, on simulated bots of known strength.

Run it as: python benchmarks/duel_errors.py [DUELS]
"""

from __future__ import annotations

import sys
from statistics import NormalDist

import numpy as np

from upcard_server.ratings.sprt import Hypotheses, SequentialTest, Verdict, elo_interval

# The share of a match's variance that the decks explain, and the share of pairs in which the two
# bots play differently at all.
WORLDS = {"little luck": (0.1, 1.0), "much luck": (0.8, 1.0), "nearly identical": (0.5, 0.1)}


def outcomes(
    rng: np.random.Generator, pairs: int, elo: float, luck: float, differing: float
) -> np.ndarray:
    """Pairs in which NEW's expected score is exactly that of `elo`."""
    score = 1 / (1 + 10 ** (-elo / 400))
    edge = NormalDist().inv_cdf(0.5 + (score - 0.5) / differing)
    decks = rng.normal(size=pairs) * luck**0.5 * np.array([[1], [-1]])
    wins = edge + decks + rng.normal(size=(2, pairs)) * (1 - luck) ** 0.5 > 0
    return np.where(rng.random(pairs) < differing, 2 * wins.sum(axis=0), 2)


def main(duels: int) -> None:
    """Print a line for each world and each true difference."""
    rng, hypotheses = np.random.default_rng(1), Hypotheses()
    print(f"{duels:,} duels a line; the stated rates are {hypotheses.alpha} and {hypotheses.beta}")
    print("world             Elo   wrong  mean pairs  past the stop  interval covers")
    for name, world in WORLDS.items():
        for elo, error in (hypotheses.elo0, Verdict.BETTER), (hypotheses.elo1, Verdict.NOT_BETTER):
            wrong = counted = played = covered = 0
            for _ in range(duels):
                test = SequentialTest(hypotheses)
                while test.verdict is Verdict.UNDECIDED:
                    played += test.wanted()
                    test.add(outcomes(rng, test.wanted(), elo, *world))
                _, low, high = elo_interval(test.counts)
                wrong += test.verdict is error
                counted += test.pairs
                covered += low <= elo <= high
            print(
                f"{name:16} {elo:4.0f} {wrong / duels:7.1%} {counted / duels:11.0f} "
                f"{played / counted - 1:14.0%} {covered / duels:16.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
