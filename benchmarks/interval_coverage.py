"""Counts how often 95% intervals hold the true rating, in seeded leagues of known strengths.

Run it from the repository's root: .venv/bin/python -m benchmarks.interval_coverage
"""

import argparse
import sys
from typing import Any

import numpy as np

from tests.ratings.simulated import coverage, league
from upcard_server.league.precision import Precision
from upcard_server.ratings.fit import PROVISIONAL_UNDER, fit
from upcard_server.ratings.results import Results

# True strengths, decks, and the share of decks on which the cards decide every match.
FIXED = [
    ([0, 50], 50, 0.0),
    ([0, 100], 200, 0.5),
    ([0, 200, 400], 10, 0.3),
    ([0, 50, 150, 300], 50, 0.5),
    ([0, 20, 60, 100, 180, 250, 350, 450], 30, 0.7),
]
STOPPED_ELO, STOPPED_LUCK, GOAL = [0, 80, 200], 0.5, Precision(25, 1000)


def coverage_at_precision(rng: np.random.Generator, leagues: int) -> float:
    """The same for leagues that stop as soon as their intervals look narrow enough."""
    truth, held = 1500 + np.array(STOPPED_ELO) - np.mean(STOPPED_ELO), []
    cap = GOAL.max_matches // 2
    for _ in range(leagues):
        whole, rounds = league(rng, STOPPED_ELO, cap, STOPPED_LUCK), 10
        while True:
            columns: tuple[Any, ...] = whole.first, whole.second, whole.score, whole.cluster
            rated = fit(Results(whole.players, *(c[whole.cluster < rounds] for c in columns)))
            margin = float((rated.high - rated.low).max() / 2)
            if rounds == cap or (margin <= GOAL.elo and not rated.provisional.any()):
                break
            rounds = GOAL.rounds_wanted(rounds, margin)
        held.append((rated.low <= truth) & (truth <= rated.high))
    return float(np.mean(held))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    shares = {
        f"{elo}, {decks} decks, luck {luck}": coverage(rng, elo, decks, luck, args.leagues)
        for elo, decks, luck in FIXED
    }
    stopped = f"{STOPPED_ELO}, to ±{GOAL.elo} Elo, luck {STOPPED_LUCK}"
    shares[stopped] = coverage_at_precision(rng, args.leagues)
    for case, share in shares.items():
        print(f"{share:.1%}  {case}")
    # A provisional interval may err on the wide side, but never on the narrow.
    ceilings = [1 if decks < PROVISIONAL_UNDER else 0.97 for _, decks, _ in FIXED] + [0.97]
    if not all(0.93 <= s <= top for s, top in zip(shares.values(), ceilings, strict=True)):
        sys.exit("Coverage is outside 93 to 97%.")


if __name__ == "__main__":
    main()
