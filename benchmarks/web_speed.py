"""Times the site's pages over a league of 100,000 matches, beside a trivial route."""

import argparse
import itertools
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

from upcard_server.league.standings import settle
from upcard_server.records import MatchRecord
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, create_league, load_plan
from upcard_server.store.matches import PlayedMatch, read_matches, record_matches
from upcard_server.store.tables import Entry, League, Stage

UPCARD = [sys.executable, "-m", "upcard_server"]
TRIVIAL = "/static/site.css"
VISITS = 5

Samples = dict[str, list[MatchRecord]]


class Visit(NamedTuple):
    """Seconds on the clock, and of the server's CPU, which other load changes far less."""

    wall: float
    cpu: float


def pages(matches: int) -> list[str]:
    return [
        TRIVIAL,
        "/",
        "/leagues/L1",
        "/leagues/L1/bots/1",
        f"/leagues/L1/matches?page={matches // 50}",
        "/leagues/L1/matches?bot=1&opponent=2&result=loss",
        f"/matches/L1-{matches}",
        "/rules",
        "/play",
        "/api",
        "/api/v1/leagues",
        "/api/v1/leagues/L1/standings",
        "/api/v1/leagues/L1/bots/1",
        f"/api/v1/leagues/L1/matches?size=500&page={matches // 500}",
        f"/api/v1/matches/L1-{matches}",
    ]


def copies(samples: Samples, bots: int) -> Iterator[PlayedMatch]:
    """Real records without end, handed out to mirrored pairs of a round robin."""
    rng, numbers = random.Random(1), itertools.count(1)
    for round_ in itertools.count():
        for game, pair in itertools.product(samples, itertools.combinations(range(bots), 2)):
            for seats in (pair, pair[::-1]):
                record = rng.choice(samples[game])._replace(number=next(numbers), round=round_)
                yield PlayedMatch(game, seats, record)


def create(db: Database, model: Plan, bots: int, size: int) -> Plan:
    league = League(**model.league.model_dump(exclude={"id", "finished_at"}))
    entry = model.entries[0].model_dump(exclude={"position", "name"})
    entries = [Entry(**entry, position=n, name=f"bot-{n}") for n in range(bots)]
    rounds = -(-size // (len(league.games) * bots * (bots - 1)))
    everyone = list(range(bots))
    stage = Stage(
        league_id=0, first_number=1, size=size, first_round=0, rounds=rounds, bots=everyone
    )
    plan = Plan(league, entries, [stage])
    create_league(db, plan)
    return plan


def measure(location: str, paths: list[str]) -> dict[str, list[Visit]]:
    """Each path's visits, to a server that has just started."""
    command = [*UPCARD, "serve", "--port", "0", "--db", location]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            url = re.findall(r"http://\S+", server.stdout.readline())[0]
            times: dict[str, list[Visit]] = {path: [] for path in paths}
            process = psutil.Process(server.pid)
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                client.get(TRIVIAL)
                for path in paths * VISITS:
                    start, used = time.perf_counter(), sum(process.cpu_times()[:2])
                    client.get(path).raise_for_status()
                    wall = time.perf_counter() - start
                    times[path].append(Visit(wall, sum(process.cpu_times()[:2]) - used))
            return times
        finally:
            server.terminate()


def show(title: str, times: dict[str, list[Visit]]) -> None:
    print(f"\n{title:52}{'median':>9}{'slowest':>9}{'ratio':>7}{'CPU':>9}{'most CPU':>9}")
    trivial = statistics.median(visit.wall for visit in times[TRIVIAL])
    for path, visits in times.items():
        wall, cpu = zip(*visits, strict=True)
        ratio = statistics.median(wall) / trivial
        print(f"{path:52}{median_and_most(wall)}{ratio:7.0f}{median_and_most(cpu)}", flush=True)


def median_and_most(seconds: Sequence[float]) -> str:
    return f"{statistics.median(seconds) * 1000:6.0f} ms{max(seconds) * 1000:6.0f} ms"


def run(location: str, model: Plan, samples: Samples, bots: int, matches: int) -> None:
    source, stop, spare = copies(samples, bots), threading.Event(), 2000
    with Database(location, create=True) as db:
        plan = create(db, model, bots, matches + spare)

        def store(count: int) -> None:
            record_matches(db, 1, list(itertools.islice(source, count)))

        def trickle() -> None:
            nonlocal spare
            while spare > 2 and not stop.wait(0.2):
                store(2)
                spare -= 2

        for start in range(0, matches, 5000):
            store(min(5000, matches - start))
        writer = threading.Thread(target=trickle)
        writer.start()
        try:
            show(f"{bots} bots, running", measure(location, pages(matches)))
        finally:
            stop.set()
            writer.join()
        store(spare)
        settle(db, plan)
    show(f"{bots} bots, finished", measure(location, pages(matches)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--bots", type=int, nargs="+", default=[4, 100])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        real = str(Path(folder, "real.db"))
        league = ["league", "greedy", "random", "--matches", "10", "--seed", "1", "--db", real]
        subprocess.run([*UPCARD, *league], check=True, capture_output=True)
        with Database(real) as db:
            model = load_plan(db, None)
            samples: Samples = {}
            for match in read_matches(db, model.league.id):
                samples.setdefault(match.game, []).append(match.record)
        for bots in args.bots:
            run(str(Path(folder, f"{bots}.db")), model, samples, bots, args.matches)


if __name__ == "__main__":
    main()
