"""Plays the same seeded two-bot league with another installed Upcard and with this one, in turn.

It fails if their matches differ. Run it on an idle machine.
"""

import argparse
import hashlib
import subprocess
import tempfile

from measuring import UPCARD, children_cpu, machine, run, spread


def play(upcard: str, game: str, matches: int) -> tuple[float, float, str]:
    """The seconds that the whole command takes, its CPU seconds, and a hash of its matches."""
    with tempfile.TemporaryDirectory() as folder:
        db = "--db", f"{folder}/league.db"
        terms = "--game", game, "--matches", str(matches), "--seed", "1"
        before = children_cpu()
        seconds = run(upcard, "league", "a=random", "b=random", *terms, *db).seconds
        cpu = children_cpu() - before
        rows = subprocess.check_output([upcard, "matches", "--format", "json", *db])
    return seconds, cpu, hashlib.sha256(rows).hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the path of the other `upcard` command")
    parser.add_argument("--this", default=UPCARD, help="default: the one beside this Python")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--thousands", type=int, default=8, help="of matches of 66")
    options = parser.parse_args()
    print(machine())
    for game, matches in ("66", 1000 * options.thousands), ("hurricane", 376 * options.thousands):
        ratios, cpu_ratios = [], []
        for number in range(options.rounds):
            order = [options.other, options.this][:: 1 if number % 2 else -1]
            played = {upcard: play(upcard, game, matches) for upcard in order}
            (theirs, their_cpu, their_matches), (ours, our_cpu, our_matches) = (
                played[options.other],
                played[options.this],
            )
            if our_matches != their_matches:
                raise SystemExit(f"{game}: the matches differ.")
            ratios.append(ours / theirs)
            cpu_ratios.append(our_cpu / their_cpu)
            print(f"{game}: {ours:.1f} s against {theirs:.1f} s", flush=True)
        print(f"{game}: the same {matches:,} matches in {spread(ratios, '.3f')} times the time")
        print(f"{game}: and {spread(cpu_ratios, '.3f')} times the CPU", flush=True)


if __name__ == "__main__":
    main()
