"""Measures how often one shipped bot beats another in each game, and RdeepBot in Schnapsen.

.venv/bin/python benchmarks/strength.py [66 hurricane ... rdeep] [--bot B --against B --pairs N]
"""

import argparse
from math import sqrt
from statistics import mean
from time import process_time

import upcard
from upcard.client import Choose
from upcard.games import GAMES
from upcard.shipped import NAMES, as_choose


class Timed:
    """A `choose` function that notes the processor time of each move."""

    def __init__(self, choose: Choose) -> None:
        self.choose = choose
        self.seconds: list[float] = []

    def __call__(self, turn: upcard.Turn) -> upcard.Move | str:
        start = process_time()
        move = self.choose(turn)
        self.seconds.append(process_time() - start)
        return move


def mirrored_matches(choose: Choose, opponent: Choose, game: str, seed: int) -> list[bool]:
    """Whether `choose` wins, from each seat with the same decks."""
    return [
        upcard.play(choose, opponent, game, seed).winner == 0,
        upcard.play(opponent, choose, game, seed).winner == 1,
    ]


def wilson(share: float, count: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval of a share, which holds up near 100% too."""
    centre = share + z * z / (2 * count)
    half = z * sqrt(share * (1 - share) / count + z * z / (4 * count * count))
    return (centre - half) / (1 + z * z / count), (centre + half) / (1 + z * z / count)


def measure(competition: str, seeds: range, name: str, against: str) -> str:
    bot, opponent = Timed(as_choose(name)), as_choose(against)
    if competition == "rdeep":
        from rdeep import mirrored_deals

        wins = [won for seed in seeds for won in mirrored_deals(bot, seed)]
        what = "deals of schnapsen against RdeepBot(16, 4)"
    else:
        wins = [won for seed in seeds for won in mirrored_matches(bot, opponent, competition, seed)]
        what = f"matches of {competition} against {against}"
    low, high = wilson(mean(wins), len(wins))
    return (
        f"{mean(wins):.1%} ({low:.1%} to {high:.1%}) of {len(wins)} {what}; "
        f"{1000 * mean(bot.seconds):.1f} ms a move, {1000 * max(bot.seconds):.0f} at most"
    )


def main() -> None:
    contests = [*GAMES, "rdeep"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contests", nargs="*", default=contests, help=", ".join(contests))
    parser.add_argument("--bot", default="search", choices=NAMES)
    parser.add_argument("--against", default="greedy", choices=NAMES)
    parser.add_argument("--pairs", type=int, default=50, help="mirrored pairs in each competition")
    parser.add_argument("--seed", type=int, default=1000, help="the first pair's seed")
    options = parser.parse_args()
    if options.pairs < 1 or not set(options.contests) <= set(contests):
        parser.error(f"give at least one pair, and contests from: {', '.join(contests)}")
    seeds = range(options.seed, options.seed + options.pairs)
    for competition in options.contests:
        print(measure(competition, seeds, options.bot, options.against), flush=True)


if __name__ == "__main__":
    main()
