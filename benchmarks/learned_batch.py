"""Measures what `choose_batch` saves the `learned` bot, in processor time a move.

.venv/bin/python benchmarks/learned_batch.py
"""

import os

# As in the sandbox.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import copy
from time import process_time

import upcard
from upcard.shipped import load

TURNS, REPEATS = 2048, 5


def some_turns() -> list[upcard.Turn]:
    turns: list[upcard.Turn] = []

    def watched(turn: upcard.Turn) -> upcard.Move:
        turns.append(turn)
        move: upcard.Move = load("learned").choose(turn)
        return move

    while len(turns) < TURNS:
        upcard.play(watched, "greedy", "66", seed=len(turns))
    return turns[:TURNS]


def seconds_a_move(turns: list[upcard.Turn], size: int) -> float:
    # A turn keeps its view once that is decoded, and a copy does not.
    fresh, choose_batch = [*map(copy.copy, turns)], load("learned").choose_batch
    start = process_time()
    for first in range(0, len(fresh), size):
        choose_batch(fresh[first : first + size])
    return (process_time() - start) / len(fresh)


def main() -> None:
    turns = some_turns()
    best = {n: min(seconds_a_move(turns, n) for _ in range(REPEATS)) for n in (1, 16, 256)}
    for size, seconds in best.items():
        print(
            f"{size} at once: {seconds * 1e6:.0f} µs a move, {best[1] / seconds:.1f} times as fast"
        )


if __name__ == "__main__":
    main()
