"""Shows how time and memory grow with a league, and what a million stored matches cost."""

import argparse
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

from copying import CopiedLeague, Originals
from measuring import UPCARD, Run, league, machine, run

from upcard_server.games.naming import DEFAULT_GAMES
from upcard_server.results.standings import finalize
from upcard_server.store.database import Database


def growth(bots: int, matches: int) -> None:
    """Leagues of 66 among random bots. `matches` is for each pairing."""
    print("bots   matches  seconds  largest process  time a match, against the first")
    first = None
    for size, each in (bots, matches), (bots, 10 * matches), (10 * bots, matches):
        field = [f"b{n}=random" for n in range(size)]
        played = league(*field, "--game", "66", "--matches", str(each), watch=True)
        (seconds, megabytes), total = played.run, played.matches
        first = first or seconds / total
        cells = f"{size:4}{total:10,}{seconds:9.1f}{megabytes:14.0f} MB"
        print(f"{cells}  {seconds / total / first:.2f}", flush=True)


def storage(matches: int) -> None:
    print("\nThe database's size over its matches:")
    for game in DEFAULT_GAMES:
        for bot in ("random", "greedy"):
            played = league(f"a={bot}", f"b={bot}", "--game", game, "--matches", str(matches))
            print(f"  {game}, {bot}: {played.stored_bytes // played.matches:,} bytes", flush=True)


def first_row(*command: str) -> float:
    """The seconds until the command has printed a row."""
    start = perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        seconds = perf_counter() - start
        process.terminate()
    return seconds


def reading(file: Path, originals: Originals, bots: int, size: int) -> dict[str, Run]:
    where = "--db", str(file)
    runs = {}
    with Database(str(file), create=True) as db:
        copied = CopiedLeague(db, originals, bots, size)
        copied.store(size)
        runs["standings, still running"] = run(UPCARD, "standings", *where, watch=True)
        finalize(db, copied.plan)
    runs["standings, finished"] = run(UPCARD, "standings", *where, watch=True)
    listing = UPCARD, "matches", "--format", "json", *where
    runs["matches, first row"] = Run(first_row(*listing), 0)
    runs["matches, all rows"] = run(*listing, watch=True)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1000, help="a pairing, in the small league")
    parser.add_argument("--stored", type=int, default=1_000_000)
    parser.add_argument("--stored-bots", type=int, default=20)
    options = parser.parse_args()
    print(machine())
    growth(2, options.matches)
    storage(5 * options.matches)
    originals = Originals()
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            reading(Path(folder, f"{size}.db"), originals, options.stored_bots, size)
            for size in (options.stored // 100, options.stored)
        )
    print(f"\nWith {options.stored:,} matches stored, and against a hundredth of that:")
    for name, (seconds, megabytes) in large.items():
        memory = f", {megabytes:.0f} MB" if megabytes else ""
        print(f"  {name}: {seconds:.2f} s ({seconds / small[name].seconds:.1f} times){memory}")


if __name__ == "__main__":
    main()
