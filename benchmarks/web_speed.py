"""Times the site's pages over a league of 100,000 matches, beside a trivial route."""

import argparse
import re
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from copying import CopiedLeague, Originals
from measuring import UPCARD

from upcard_server.results.standings import finalize
from upcard_server.store.database import Database

TRIVIAL = "/static/site.css"
VISITS = 5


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


def measure(location: str, paths: list[str]) -> dict[str, list[Visit]]:
    """Each path's visits, to a server that has just started."""
    command = [UPCARD, "serve", "--port", "0", "--db", location]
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


def run(location: str, originals: Originals, bots: int, matches: int) -> None:
    stop, spare = threading.Event(), 2000
    with Database(location, create=True) as db:
        league = CopiedLeague(db, originals, bots, matches + spare)

        def trickle() -> None:
            nonlocal spare
            while spare > 2 and not stop.wait(0.2):
                league.store(2)
                spare -= 2

        league.store(matches)
        writer = threading.Thread(target=trickle)
        writer.start()
        try:
            show(f"{bots} bots, running", measure(location, pages(matches)))
        finally:
            stop.set()
            writer.join()
        league.store(spare)
        finalize(db, league.plan)
    show(f"{bots} bots, finished", measure(location, pages(matches)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--bots", type=int, nargs="+", default=[4, 100])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        originals = Originals()
        for bots in args.bots:
            run(str(Path(folder, f"{bots}.db")), originals, bots, args.matches)


if __name__ == "__main__":
    main()
