"""Measures `upcard moves` and `read_moves` beside `upcard verify`, which also replays every move.

Times are CPU time, start-up included. Memory is the peak of the largest process, on Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import UPCARD, machine, run

LOOP = "from upcard.data import read_moves\nfor turn, move, outcome in read_moves(): turn.view"


def measure(*command: str) -> tuple[float, float]:
    """CPU seconds and megabytes."""
    before = os.times()
    megabytes = run(*command, watch=True).megabytes
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system, megabytes


def play(matches: int) -> int:
    """Play a league of about so many matches, and count its moves."""
    run(UPCARD, "league", "random", "greedy", "--matches", str(matches // 4 * 2), "--seed", "1")
    listed = subprocess.check_output([UPCARD, "matches", "--format", "json"])
    return sum(match["moves"] for match in json.loads(listed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=2000)
    matches = parser.parse_args().matches
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UPCARD_DB"] = str(Path(folder, "league.db"))
        export = str(Path(folder, "league.jsonl.gz"))
        few = play(matches // 10)
        _, least = measure(UPCARD, "moves", "--format", "csv")
        print(f"{few:,} moves: moves --format csv takes {least:.0f} MB")
        moves = play(matches)
        run(UPCARD, "export", "--out", export)
        print(f"{moves:,} moves:")
        commands = {
            "verify": [UPCARD, "verify"],
            "moves --format csv": [UPCARD, "moves", "--format", "csv"],
            "the same from an export": [UPCARD, "moves", export, "--format", "csv"],
            "read_moves": [sys.executable, "-c", LOOP],
            "moves --turns": [UPCARD, "moves", "--turns"],
        }
        baseline = None
        for name, command in commands.items():
            seconds, megabytes = measure(*command)
            baseline = baseline or (seconds, megabytes)
            print(
                f"  {name:24} {moves / seconds:7,.0f} a second, {seconds / baseline[0]:4.1f} times"
                f" verify's time; {megabytes:3.0f} MB, {megabytes / baseline[1]:.2f} times",
                flush=True,
            )


if __name__ == "__main__":
    main()
