"""Times a class's league, at both games, with another installed Upcard and with this one in turn.

The other one plays on mirrored decks, which are all that the first release has. Its time is then
the same for each pairing, as ours is on those decks. So a league on mirrored decks that would take
too long is estimated from a smaller one, and marked with a tilde. Run it on an idle machine.
"""

import argparse
import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from itertools import product
from math import comb
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measuring import UPCARD, machine, run, spread

MATCHES = 20
SAMPLE_BOTS = 4
START_SECONDS = {"quick": 0, "slow": 2}
BOT = """# The bot of student {number}.
import time, upcard
time.sleep({seconds})
upcard.run(lambda turn: turn.rng.choice(turn.legal_moves))
"""


class Case(NamedTuple):
    bots: int
    start: str
    sandbox: bool

    def __str__(self) -> str:
        return f"{self.bots} {self.start} starters, {'sandboxed' if self.sandbox else 'plain'}"


class Timed(NamedTuple):
    seconds: float
    is_estimate: bool = False


def play(upcard: str, case: Case, *flags: str) -> float:
    """The seconds that the whole command takes, on a new database."""
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, f"student{number}") for number in range(case.bots)]
        for number, folder in enumerate(folders):
            folder.mkdir()
            (folder / "bot.toml").write_text('run = "python bot.py"')
            (folder / "bot.py").write_text(
                BOT.format(number=number, seconds=START_SECONDS[case.start])
            )
        file = Path(name, "league.db")
        terms = ["--matches", str(MATCHES), "--seed", "1", *["--sandbox"] * case.sandbox, *flags]
        seconds = run(upcard, "league", *map(str, folders), *terms, "--db", str(file)).seconds
        with closing(sqlite3.connect(file)) as db:
            [stored] = db.execute("SELECT count(*), count(forfeit_reason) FROM match")
    if stored != (2 * MATCHES * comb(case.bots, 2), 0):
        raise SystemExit(f"{case}: {stored[0]} matches and {stored[1]} forfeits, so no figure.")
    return seconds


@cache
def sampled(upcard: str, case: Case, round_: int) -> float:
    """Played once in each round, for all sizes of class."""
    return play(upcard, case)


def mirrored(upcard: str, case: Case, round_: int, longest: float) -> Timed:
    """The whole league, or an estimate if it would take longer than that."""
    pair, sample = (sampled(upcard, case._replace(bots=n), round_) for n in (2, SAMPLE_BOTS))
    each = (sample - pair) / (comb(SAMPLE_BOTS, 2) - 1)
    estimate = pair + each * (comb(case.bots, 2) - 1)
    return Timed(estimate, True) if estimate > longest else Timed(play(upcard, case))


def shown(times: list[Timed]) -> str:
    mark = "~" * any(timed.is_estimate for timed in times)
    return f"{mark}{median(timed.seconds for timed in times):,.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the path of the other `upcard` command")
    parser.add_argument("words", nargs="*", help="only cases with these, such as: 12 quick")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--longest", type=float, default=150, help="seconds for a mirrored league")
    options = parser.parse_args()
    cases = (Case(n, *kind) for kind in product(START_SECONDS, (True, False)) for n in (12, 30))
    chosen = [case for case in cases if all(word in str(case) for word in options.words)]
    if not chosen:
        parser.error("no case has all those words. They are: 12 30 quick slow sandboxed plain")
    print(machine(), flush=True)
    for case in chosen:
        theirs: list[Timed] = []
        ours: dict[str, list[Timed]] = {"fresh": [], "mirrored": []}
        for round_ in range(options.rounds):
            ours["fresh"].append(Timed(play(UPCARD, case, "--decks", "fresh")))
            theirs.append(mirrored(options.other, case, round_, options.longest))
            ours["mirrored"].append(mirrored(UPCARD, case, round_, options.longest))
        print(f"{case}: the other takes {shown(theirs)}")
        for decks, times in ours.items():
            ratios = [them.seconds / us.seconds for them, us in zip(theirs, times, strict=True)]
            print(f"  {decks}: {shown(times)}, {spread(ratios, '.2f')} times as fast", flush=True)


if __name__ == "__main__":
    main()
