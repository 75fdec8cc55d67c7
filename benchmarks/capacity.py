"""Measures each stage of a large competition apart, to see which is the first to fill up.

It needs an empty PostgreSQL database, which it leaves full of test data, and a working sandbox.
"""

import argparse
import subprocess
import tracemalloc
from collections import Counter
from time import perf_counter, process_time

import numpy as np
import sqlalchemy as sa
from copying import CopiedLeague, Originals
from made_up import made_up_ladder
from measuring import UPCARD, machine, run
from procrastinate import App, JobContext

from upcard_server.ratings.fit import fit
from upcard_server.ratings.results import Results
from upcard_server.store.database import Database
from upcard_server.store.queue import PLAIN, TASK, Queue
from upcard_server.workers.remote.outage import Outage, PatientConnector

SITTING = 5
"""The matches in one of a ladder's sittings."""
LADDER_MATCHES = 200


def storing(db: Database, sittings: int) -> None:
    copied = CopiedLeague(db, Originals(), 10, sittings * SITTING)
    start = perf_counter()
    for _ in range(sittings):
        copied.store(SITTING)
    rate = sittings / (perf_counter() - start)
    query = sa.text("SELECT pg_total_relation_size('match') + pg_total_relation_size('record')")
    with db.reading() as session:
        size = session.scalar(query) // (sittings * SITTING)
    print(f"one connection stores {rate:.0f} sittings a second, at {size:,} bytes a match")


def queueing(db: Database, jobs: int) -> None:
    queue, app = Queue(db), App(connector=PatientConnector(db, Outage(print)))

    @app.task(name=TASK, pass_context=True)
    def nothing(context: JobContext) -> None:
        assert context.job.id
        queue.report(context.job.id, [], "[]")

    start = perf_counter()
    keys = [queue.put(PLAIN) for _ in range(jobs)]
    app.run_worker(wait=False, listen_notify=False, delete_jobs="always")
    for key in keys:
        assert queue.progress({key: 0})
    queue.drop(keys)
    print(f"one connection takes {jobs / (perf_counter() - start):.0f} jobs a second end to end")


def working(url: str, bots: int) -> None:
    field = [f"b{n}=random" for n in range(bots)]
    options = "--matches", str(2 * SITTING), "--sandbox", "--workers", "--db", url
    command = [UPCARD, "worker", "--jobs", "1", "--db", url]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as worker:
        try:
            run(UPCARD, "league", *field[:2], *options)
            seconds = run(UPCARD, "league", *field, *options).seconds
        finally:
            worker.terminate()
    print(f"one worker core plays a sandboxed sitting in {seconds / (2 * bots * (bots - 1)):.2f} s")
    print(f"a check takes {run(UPCARD, 'check', 'random', '--sandbox').seconds:.1f} s")


def choosing(db: Database, entrants: int, stages: int = 20) -> float:
    """The CPU seconds that a ladder takes to choose one pairing."""
    ladder, start = made_up_ladder(db, entrants, LADDER_MATCHES), process_time()
    for _ in range(stages):
        ladder.plan.stages.extend(filter(None, [ladder.next_stage(Counter())]))
    return (process_time() - start) / stages


def fitting(entrants: int) -> tuple[float, float]:
    """The seconds and the megabytes that one game's standings take."""
    rng, size = np.random.default_rng(1), entrants * LADDER_MATCHES // 2
    first = rng.integers(entrants, size=size)
    second = (first + rng.integers(1, entrants, size=size)) % entrants
    results = Results(entrants, first, second, rng.integers(2, size=size) / 1, np.arange(size))
    tracemalloc.start()
    start = perf_counter()
    fit(results)
    seconds, peak = perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="such as postgresql:///scratch")
    parser.add_argument("--entrants", type=int, nargs="+", default=[500, 1000, 2000])
    options = parser.parse_args()
    print(machine())
    with Database(options.url) as db:
        storing(db, 2000)
        queueing(db, 300)
        working(options.url, 6)
        for entrants in options.entrants:
            choice, (seconds, megabytes) = choosing(db, entrants), fitting(entrants)
            print(
                f"{entrants:,} entrants: {choice * 1000:.1f} ms to choose a pairing, "
                f"{seconds:.1f} s and {megabytes:.0f} MB for a fit"
            )


if __name__ == "__main__":
    main()
