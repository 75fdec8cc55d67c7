"""Compares the ladder's pairings with random ones, on simulated entrants of known strength."""

import argparse
import tempfile
import time
from collections import Counter
from dataclasses import replace

import numpy as np
from made_up import made_up_ladder
from numpy.random import Generator

from upcard_server.league.schedule import scheduled
from upcard_server.ratings.fit import fit
from upcard_server.ratings.results import Floats, Results
from upcard_server.store.database import Database

Rows = list[tuple[int, int, float, int]]


def wins(elo: Floats, first: int, second: int, rng: Generator) -> float:
    return float(rng.random() < 1 / (1 + 10 ** ((elo[second] - elo[first]) / 400)))


def ladder_rows(elo: Floats, matches: int, rng: Generator) -> tuple[Rows, int, list[float]]:
    """The results of a whole ladder, its rounds a stage, and the CPU seconds of each choice."""
    rows: Rows = []
    seconds = []
    with tempfile.TemporaryDirectory() as tmp, Database(f"{tmp}/ladder.db", create=True) as db:
        ladder = made_up_ladder(db, len(elo), matches)
    while True:
        start = time.process_time()
        stage = ladder.next_stage(Counter())
        seconds.append(time.process_time() - start)
        if stage is None:
            return rows, ladder.plan.stages[0].rounds, seconds
        ladder.plan.stages.append(stage)
        for _, round_, (_, bots) in scheduled(replace(ladder.plan, stages=[stage])):
            rows.append((*bots, wins(elo, *bots, rng), round_))


def random_rows(elo: Floats, total: int, rounds: int, rng: Generator) -> Rows:
    """The field is paired off at random again and again, so that all play equally often."""
    rows: Rows = []
    while len(rows) < total:
        for a, b in rng.permutation(len(elo))[: len(elo) // 2 * 2].reshape(-1, 2):
            for _ in range(rounds):
                round_ = len(rows)
                rows += [(*seats, wins(elo, *seats, rng), round_) for seats in ((a, b), (b, a))]
    return rows[:total]


def accuracy(elo: Floats, rows: Rows) -> tuple[float, float, float]:
    """Spearman's rank correlation, the RMS error in Elo, and that of the true best tenth."""
    fitted = fit(Results(len(elo), *map(np.array, zip(*rows, strict=True)))).elo
    error = fitted - fitted.mean() - (elo - elo.mean())
    ranks = np.argsort([elo, fitted]).argsort().astype(float)
    best = elo >= np.quantile(elo, 0.9)
    return np.corrcoef(ranks)[0, 1], np.sqrt(np.mean(error**2)), np.sqrt(np.mean(error[best] ** 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=500)
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--spread", type=float, default=300, help="the true Elos' deviation")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=10)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    figures: dict[str, list[tuple[float, float, float]]] = {"ladder": [], "random": []}
    for _ in range(args.runs):
        elo = rng.normal(0, args.spread, args.entrants)
        rows, rounds, seconds = ladder_rows(elo, args.matches, rng)
        figures["ladder"].append(accuracy(elo, rows))
        figures["random"].append(accuracy(elo, random_rows(elo, len(rows), rounds, rng)))
    share = len(rows) / (args.entrants * (args.entrants - 1) * rounds)
    print(f"{len(rows):,} matches: {share:.1%} of a round robin of {2 * rounds} a pairing")
    print(f"CPU for a choice: mean {np.mean(seconds) * 1e3:.1f} ms, most {max(seconds):.2f} s")
    for name, runs in figures.items():
        rank, error, top = np.mean(runs, axis=0)
        print(f"{name}: rank correlation {rank:.3f}, Elo error {error:.1f}, best tenth {top:.1f}")


if __name__ == "__main__":
    main()
