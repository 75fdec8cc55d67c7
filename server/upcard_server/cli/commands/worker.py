"""`upcard worker`: run builds, checks and sittings from a PostgreSQL database's queue."""

from __future__ import annotations

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.output import log
from upcard_server.cli.signals import stop_on_signals
from upcard_server.games.supplying import supplied
from upcard_server.store.database import Database, require_postgres
from upcard_server.workers.local_pool import checked_jobs
from upcard_server.workers.pool import require_workers
from upcard_server.workers.remote.daemon import Daemon


def worker(
    db: options.Db = DEFAULT_DB, jobs: options.Jobs = None, game: options.GameFiles = None
) -> None:
    require_workers()
    slots = checked_jobs(jobs)
    require_postgres(db)
    supplied(game)
    with Database(db) as database, stop_on_signals() as stop:
        Daemon(database, slots, stop, log).run()
    log("Stopped. What had finished is stored, and the rest is left to other workers.")
