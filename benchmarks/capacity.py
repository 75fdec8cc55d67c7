"""Measures each stage of a large competition apart, to see which is the first to fill up.

It needs an empty PostgreSQL database, which it leaves full of test data, and a working sandbox.
"""

import argparse
import gc
import tracemalloc
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import sqlalchemy as sa
from copying import CopiedLeague, Originals
from in_process_site import visiting
from large_fields import anchored
from made_up import made_up_competition
from measuring import UPCARD, children_cpu, machine, run
from procrastinate import App, JobContext

from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import sandboxed
from upcard_server.game_spec import GameSpec
from upcard_server.games.naming import DEFAULT_GAMES
from upcard_server.limits import Limits
from upcard_server.ratings.fit import fit
from upcard_server.referee.terms import Terms
from upcard_server.store.database import Database
from upcard_server.store.queue import PLAIN, TASK, Queue
from upcard_server.workers.events import Done
from upcard_server.workers.jobs import CheckJob, Job, SharedJob, SittingJob
from upcard_server.workers.local_pool import LocalPool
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


def working(repeats: int) -> None:
    """In a large field a bot's opponents are far apart, so each stage starts its own two bots."""
    bot = sandboxed(resolve("random", Path.cwd()), Limits())
    games = tuple(map(GameSpec.built_in, DEFAULT_GAMES))

    def stage(game: GameSpec, label: int) -> SharedJob:
        terms = Terms(
            game=game, secret=b"", move_time_ms=1000, reserve_ms=2000, fresh_label=str(label)
        )
        halves = [[(2 * n + seat + 1, n + 1) for n in range(SITTING)] for seat in (0, 1)]
        return SharedJob(
            [SittingJob(terms, (bot, bot), halves[n], positions=(n, 1 - n)) for n in (0, 1)]
        )

    with LocalPool(1) as pool:

        def mean_seconds(jobs: list[Job]) -> float:
            start = perf_counter()
            for job in jobs:
                pool.submit(job)
                while pool.busy:
                    for _, event in pool.events(1):
                        assert not (isinstance(event, Done) and event.failure), event
            return (perf_counter() - start) / len(jobs)

        check = CheckJob(bot, games, 1000, 2000)
        mean_seconds([check])
        print(f"a worker checks a bot in {mean_seconds([check] * repeats):.2f} s")
        stages: list[Job] = [stage(game, n) for game in games for n in range(repeats)]
        print(f"one core plays a ladder's stage of two sittings in {mean_seconds(stages):.2f} s")


def fitting(entrants: int, exact_up_to: int) -> tuple[float, float]:
    """The CPU seconds and the megabytes of the numerics alone, for one game of a ladder."""
    _, results, anchor = anchored(np.random.default_rng(1), entrants)
    tracemalloc.start()
    fit(results, anchor, exact_up_to)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    start = process_time()
    fit(results, anchor, exact_up_to)
    return process_time() - start, peak / 1e6


def fits(entrants: int, compared: int) -> None:
    dense, sparse = fitting(compared, compared), fitting(compared, 0)
    print(
        f"one game's fit at {compared:,}: dense {dense[0]:.1f} s and {dense[1]:.0f} MB, sparse "
        f"{sparse[0]:.2f} s and {sparse[1]:.0f} MB, or {dense[0] / sparse[0]:.0f} times as fast"
    )
    print("at {:,}: sparse {:.1f} s and {:.0f} MB".format(entrants, *fitting(entrants, 0)))


def large_field(db: Database, url: str, entrants: int) -> None:
    made = made_up_competition(db, entrants, LADDER_MATCHES)
    plan, ladder = made.plan, f"L{made.plan.league.id}"
    print(f"{len(plan.entries):,} versions, {len(plan.stages):,} pairings, {plan.size:,} matches")
    print(f"choosing a pairing takes {made.choosing * 1000:.2f} ms of CPU")
    for words in ("standings", ladder), ("host", "results"):
        before, took = children_cpu(), run(UPCARD, *words, "--db", url, watch=True)
        cpu = children_cpu() - before
        print(
            f"{' '.join(words)}: {took.seconds:.1f} s, {cpu:.1f} s of CPU, {took.megabytes:.0f} MB"
        )
    pages(db, ladder, made.host_token, made.tokens[0])


def pages(db: Database, ladder: str, host: str, first_entrant: str) -> None:
    """Each for the second time, when the fit that all visitors share is there."""
    own = "/competition", "/competition/leaderboard", "/competition/entrants/1"
    public = f"/leagues/{ladder}", f"/leagues/{ladder}/bots/1", f"/leagues/{ladder}/matches"
    api = "/api/v1/competition/results", f"/api/v1/leagues/{ladder}/standings"
    visits = dict.fromkeys([*own, *public, *api], first_entrant) | {"/competition/host": host}
    # As `upcard serve` has it.
    gc.set_threshold(20_000)
    with visiting(db) as get:
        gc.freeze()
        for path, token in visits.items():
            get(path, token)
            start = process_time()
            page = get(path, token).raise_for_status()
            print(
                f"{path}: {process_time() - start:.2f} s of CPU, {len(page.content) // 1000:,} kB"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="such as postgresql:///scratch")
    parser.add_argument("--entrants", type=int, default=10_000)
    parser.add_argument("--compared", type=int, default=2000, help="the size of the dense fit")
    parser.add_argument(
        "--field-only", action="store_true", help="play nothing; URL may then be a new SQLite file"
    )
    options = parser.parse_args()
    print(machine())
    with Database(options.url, create=True) as db:
        if not options.field_only:
            storing(db, 2000)
            queueing(db, 300)
            working(10)
        large_field(db, options.url, options.entrants)
    fits(options.entrants, options.compared)


if __name__ == "__main__":
    main()
