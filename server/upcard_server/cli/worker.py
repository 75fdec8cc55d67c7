"""The command that lends this machine to a database's leagues."""

from __future__ import annotations

from contextlib import suppress

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.signals import stop_on_signals


def worker(db: options.Db = DEFAULT_DB, jobs: options.Jobs = None) -> None:
    """Run builds, checks and sittings from a PostgreSQL database's queue."""
    from upcard_server.cli.output import say
    from upcard_server.league.remote.worker import Worker
    from upcard_server.league.settings import checked_jobs
    from upcard_server.store.database import Database, require_postgres

    def tell(words: str) -> None:
        # After SIGHUP there may be no terminal to write to.
        with suppress(OSError):
            say(words, stderr=True)

    slots = checked_jobs(jobs)
    require_postgres(db)
    with Database(db) as database, stop_on_signals() as stop:
        Worker(database, slots, tell).run(stop)
    tell("Stopped. What had finished is stored, and the rest is left to other workers.")
