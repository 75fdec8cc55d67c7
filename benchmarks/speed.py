"""Compares a league's moves a second with a bare gRPC echo and with the `schnapsen` package.

Each league is the whole `upcard league` command, just after a measurement of both baselines.
Run it on an idle machine.
"""

import argparse
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

from baselines import echo_round_trips_a_second, peer_moves_a_second
from measuring import UPCARD, league, machine, run, spread

from upcard_server.games.naming import DEFAULT_GAMES

BASELINE_SECONDS = 2
WAYS = {
    "many tables": (),
    "one worker": ("--jobs", "1"),
    "one table": ("--tables", "1", "--jobs", "1"),
    "sandbox": ("--sandbox",),
}


def even(matches: float) -> int:
    return max(2, 2 * round(matches / 2))


class Case(NamedTuple):
    game: str
    language: str
    way: str
    bot: str

    def __str__(self) -> str:
        return f"{self.game}, {self.language}, {self.way}"

    def play(self, matches: int) -> tuple[int, float]:
        """The moves stored, and the seconds taken."""
        bots = f"a={self.bot}", f"b={self.bot}"
        played = league(*bots, "--game", self.game, "--matches", str(matches), *WAYS[self.way])
        return played.moves, played.run.seconds

    def matches_for(self, seconds: float) -> int:
        """How many matches take about that long. The first league also builds the bot."""
        if (self.language, self.way) == ("Go", "sandbox"):
            run(UPCARD, "sandbox", "--lang", "go")
        self.play(2)
        idle, matches = self.play(2)[1], 32
        while (busy := self.play(matches)[1] - idle) < seconds / 10:
            matches *= 3
        return even(matches * (seconds - idle) / busy)


def cases(folder: Path, words: list[str]) -> list[Case]:
    """Those whose names have all these words, and that this machine can run."""
    bots = {"Python": "random", "Go": str(folder / "go")}
    run(UPCARD, "new", bots["Go"], "--lang", "go")
    found = []
    for game in DEFAULT_GAMES:
        for language, bot in bots.items():
            found += [Case(game, language, way, bot) for way in WAYS]
    found = [case for case in found if (case.language, case.way) != ("Go", "one worker")]
    for program, word in (("go", "Go"), ("bwrap", "sandbox")):
        if not shutil.which(program):
            print(f"There is no {program} on PATH, so no {word} figures.")
            found = [case for case in found if word not in case]
    return [case for case in found if all(word in str(case) for word in words)]


class Sample(NamedTuple):
    """Each is a rate: a second."""

    moves: float
    echo: float
    peer: float


def measure(chosen: list[Case], seconds: float, rounds: int) -> dict[Case, list[Sample]]:
    sizes = {case: case.matches_for(seconds) for case in chosen}
    samples = defaultdict(list)
    for case in chosen * rounds:
        echo = echo_round_trips_a_second(BASELINE_SECONDS)
        peer = peer_moves_a_second(BASELINE_SECONDS)
        moves, took = case.play(sizes[case])
        print(f"{case}: {moves:,} moves in {took:.1f} s", file=sys.stderr)
        sizes[case] = even(sizes[case] * seconds / took)
        samples[case].append(Sample(moves / took, echo, peer))
    return samples


def report(samples: dict[Case, list[Sample]]) -> None:
    everything = [sample for taken in samples.values() for sample in taken]
    print(f"\necho, round trips a second: {spread([s.echo for s in everything], ',.0f')}")
    print(f"schnapsen, moves a second: {spread([s.peer for s in everything], ',.0f')}\n")
    print(f"{'':<32}{'moves/s':>8}  {'times the echo':<22}times schnapsen")
    for case, taken in samples.items():
        echo = spread([s.moves / s.echo for s in taken], ".2f" if "one table" in case else ".1f")
        peer = spread([s.moves / s.peer for s in taken], ".2f")
        print(f"{case!s:<32}{median(s.moves for s in taken):>8,.0f}  {echo:<22}{peer}")
    for case, alone in samples.items():
        if case.way == "one worker" and (many := samples.get(case._replace(way="many tables"))):
            gains = [ours.moves / one.moves for ours, one in zip(many, alone, strict=True)]
            print(f"{case.game}: a worker on every core makes {spread(gains, '.2f')} times one")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help='only cases with these, such as: Go "one table"')
    parser.add_argument("--seconds", type=float, default=20, help="for each league")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(machine(), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        chosen = cases(Path(folder), options.words)
        if not chosen:
            parser.error(f"no case has all those words. The ways are: {', '.join(WAYS)}")
        report(measure(chosen, options.seconds, options.rounds))


if __name__ == "__main__":
    main()
