"""The command that lends this machine to a database's leagues."""

from __future__ import annotations

import os
import signal
import threading
import time
from contextlib import suppress

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB

_ECHO_SECONDS = 0.5
"""A signal this soon after the first is the same one again, passed on by a wrapper."""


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
    with Database(db) as database:
        Worker(database, slots, tell).run(_stop_on_signals())
    tell("Stopped. What had finished is stored, and the rest is left to other workers.")


def _stop_on_signals() -> threading.Event:
    """The first signal asks for a stop, and a second ends the process at once."""
    stop = threading.Event()
    times: list[float] = []

    def on_signal(number: int, _frame: object) -> None:
        times.append(time.monotonic())
        if times[-1] - times[0] > _ECHO_SECONDS:
            os._exit(128 + number)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, SIGHUP stays ignored.
        if number != signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, on_signal)
    return stop
