"""Compares a NumPy network that answers whole batches with the same one answering turn by turn.

Also shows what notes cost. Each figure is the CPU time of a whole `upcard league` command, its
workers and bots included, less that of the same league with two matches.
"""

import argparse
import tempfile
from pathlib import Path

from measuring import children_cpu, league, machine, spread

NETWORK = """
import os
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np
import upcard

shapes = [(64, {width}), *[({width}, {width})] * 3, ({width}, 64)]
draw = np.random.default_rng(1).standard_normal
layers = [draw(shape, np.float32) / shape[0] ** 0.5 for shape in shapes]

def choose_batch(turns):
    x = np.zeros((len(turns), 64), np.float32)
    for row, turn in zip(x, turns):
        row[list(turn.view.hand)] = 1
    for weights in layers:
        x = np.tanh(x @ weights)
    return [
        max(turn.legal_moves, key=lambda move: scores[move.card] if move.card else -1)
        for turn, scores in zip(turns, x.tolist())
    ]
"""
RANDOM = """
import upcard

def choose(turn):
    {note}
    return turn.rng.choice(turn.legal_moves)

upcard.run(choose)
"""


def cpu_a_move(bot: str, matches: int) -> float:
    """The CPU seconds for one move of either seat."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "bot.py")
        script.write_text(bot, "utf-8")
        taken = []
        for size in 2, matches:
            before = children_cpu()
            options = "--game", "66", "--jobs", "1", "--matches", str(size)
            moves = league(str(script), "random", *options).moves
            taken.append((children_cpu() - before, moves))
    (idle, few), (busy, many) = taken
    return (busy - idle) / (many - few)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="only one comparison: batch or note")
    parser.add_argument("--width", type=int, default=1024, help="of the four hidden layers")
    parser.add_argument("--matches", type=int, default=600)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(machine(), flush=True)
    network = NETWORK.format(width=options.width)
    comparisons = {
        "choose against choose_batch": (
            network + "upcard.run(lambda turn: choose_batch([turn])[0])",
            network + "upcard.run(choose_batch=choose_batch)",
            options.matches,
        ),
        "a note on each move against none": (
            RANDOM.format(note='turn.note(f"{len(turn.legal_moves)} moves at seat {turn.seat}")'),
            RANDOM.format(note="pass"),
            options.matches * 3,
        ),
    }
    for name, (bot, baseline, matches) in comparisons.items():
        if options.word not in name:
            continue
        costs = [
            (cpu_a_move(bot, matches), cpu_a_move(baseline, matches)) for _ in range(options.rounds)
        ]
        each = [spread([1e6 * cost for cost in side], ".0f") for side in zip(*costs, strict=True)]
        ratio = spread([slow / quick for slow, quick in costs], ".2f")
        print(f"{name}: {ratio} times the CPU; {each[0]} and {each[1]} µs a move", flush=True)


if __name__ == "__main__":
    main()
