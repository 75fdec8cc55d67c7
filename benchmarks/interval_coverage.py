"""Counts how often 95% intervals hold the true rating, in seeded leagues of known strengths.

Run it from the repository's root: PYTHONPATH=. python benchmarks/interval_coverage.py
"""

import argparse
import sys
from typing import NamedTuple

import numpy as np
from large_fields import SHAPES

from tests.ratings.simulated import held, league, on_fresh_decks
from upcard_server.league.precision import Precision
from upcard_server.ratings.fit import Fit, fit
from upcard_server.ratings.results import Results
from upcard_server.ratings.scale import Fixed

GOAL = Precision(25, 2000)
EIGHT = [0, 20, 60, 100, 180, 250, 350, 450]


class Case(NamedTuple):
    """A round robin among bots of these true strengths."""

    elo: list[int]
    rounds: int | None
    """None for as many as `GOAL` takes."""
    luck: float | None
    """The share of decks on which the cards decide every match, or None for fresh decks."""
    anchor: Fixed | None = None

    def rated(self, rng: np.random.Generator) -> Fit:
        """One such league's ratings."""
        cap = self.rounds or GOAL.max_matches // 2
        if self.luck is None:
            whole = on_fresh_decks(rng, self.elo, cap)
        else:
            whole = league(rng, self.elo, cap, self.luck)
        rounds = self.rounds or 10
        while True:
            end = len(whole.score) // cap * rounds
            rows = whole.first[:end], whole.second[:end], whole.score[:end], whole.cluster[:end]
            rated = fit(Results(whole.players, *rows), self.anchor)
            margin = float((rated.high - rated.low).max() / 2)
            if rounds == cap or (margin <= GOAL.elo and not rated.provisional.any()):
                return rated
            rounds = GOAL.rounds_wanted(rounds, margin)


CASES = [
    Case([0, 50], 50, 0.0),
    Case([0, 100], 200, 0.5),
    Case([0, 200, 400], 10, 0.3),
    Case([0, 50, 150, 300], 50, 0.5),
    Case(EIGHT, 30, 0.7),
    Case([0, 80, 200], None, 0.5),
    Case([0, 100], 50, None),
    Case([0, 200, 400], 10, None),
    Case(EIGHT, 5, None),
    Case(list(range(0, 640, 20)), 1, None),
    Case([0, 80, 200], None, None),
    Case([0, 50, 150, 300], 50, 0.5, Fixed(0, 1500)),
    Case([0, 200, 400], 10, 0.3, Fixed(0, 1500)),
    Case(EIGHT, 5, None, Fixed(3, 1500)),
    Case([0, 500, 600, 700], 50, None, Fixed(0, 1500)),
    Case([0, 80, 200], None, None, Fixed(1, 1500)),
]


def large_fields(rng: np.random.Generator, size: int, leagues: int) -> None:
    """Estimated intervals beside exact ones. Their coverage may be a point lower at most."""
    print("field, covered (exact), width's error (RMS, worst), worst error of 'above next'")
    honest = True
    for shape in SHAPES:
        covered, errors, chances = [], [], []
        for _ in range(leagues):
            elo, results, anchor = shape(rng, size)
            exact = fit(results, anchor, size)
            both = fit(results, anchor, 0), exact
            covered.append([held(rated, elo, anchor).mean() for rated in both])
            widths = [(rated.high - rated.low)[exact.high > exact.low] for rated in both]
            errors.append(widths[0] / widths[1] - 1)
            order = np.argsort(-exact.elo).tolist()
            above = [rated.chances_above(order[:-1], order[1:]) for rated in both]
            chances.append(np.subtract(above[0], above[1]))
        share, exact_share = np.mean(covered, axis=0)
        honest &= bool(share >= exact_share - 0.01)
        print(
            f"{shape.__name__:13} {share:.1%} ({exact_share:.1%})  "
            f"{np.sqrt(np.mean(np.square(errors))):.1%}, {np.abs(errors).max():.0%}  "
            f"{np.abs(chances).max():.3f}",
            flush=True,
        )
    if not honest:
        sys.exit("An estimate covers less than the exact interval does.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, help="default: 2,000, or 10 with --large")
    parser.add_argument("--large", type=int, metavar="BOTS", help="test the sparse fit instead")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, honest = np.random.default_rng(args.seed), True
    if args.large:
        large_fields(rng, args.large, args.leagues or 10)
        return
    for case in CASES:
        fits = [case.rated(rng) for _ in range(args.leagues or 2000)]
        share = np.mean([held(rated, case.elo, case.anchor) for rated in fits])
        provisional = fits[0].provisional.any()
        # A provisional interval may err on the wide side, but never on the narrow.
        honest &= bool(0.93 <= share <= (1 if provisional else 0.97))
        print(f"{share:.1%}  {case}{', provisional' if provisional else ''}", flush=True)
    if not honest:
        sys.exit("Coverage is outside 93 to 97%.")


if __name__ == "__main__":
    main()
