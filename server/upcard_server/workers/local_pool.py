"""Worker processes on this machine, one job at a time each."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from types import TracebackType
from typing import Any

from upcard_server.bots.process.system import MOST_WORKERS, cores, kill_worker, start_worker
from upcard_server.limits import check_range
from upcard_server.workers.events import WORKER_LOST, Done, Event
from upcard_server.workers.jobs import Job

MAX_JOBS = 256
_CHILD = "upcard_server.workers.child"
_STOP_SECONDS = 10


def checked_jobs(jobs: int | None) -> int:
    """How many sittings to run at once: one for each core, unless told otherwise."""
    check_range("--jobs", jobs, 1, MAX_JOBS)
    return min(jobs or len(cores()), MAX_JOBS, MOST_WORKERS)


class _Child:
    def __init__(self) -> None:
        self.job: Job | None = None
        self.cancelled = False
        # The secret travels over the socket, where no bot can look.
        self.process, self.socket = start_worker(
            [sys.executable, "-P", "-m", _CHILD],
            {"GRPC_VERBOSITY": "NONE", **os.environ, "GRPC_ENABLE_FORK_SUPPORT": "0"},
        )
        self.connection: Connection[Any, Any] = Connection(self.socket.dup().detach())

    def end(self) -> None:
        self.connection.close()
        self.socket.close()
        try:
            self.process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            kill_worker(self.process)
            self.process.wait()


class LocalPool:
    """Up to `size` workers, each of which claims a core for each sitting that it plays."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: list[_Child] = []

    def __enter__(self) -> LocalPool:
        """Start the first workers now, so that they load while the caller does."""
        while len(self._workers) < min(self.size, 2):
            self._workers.append(_Child())
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._hang_up()
        while self._workers:
            self._workers.pop().end()

    @property
    def cores(self) -> int:
        """How many jobs can run at once, each with a core to itself."""
        return min(self.size, len(cores()))

    @property
    def busy(self) -> int:
        """How many jobs are under way."""
        return sum(worker.job is not None for worker in self._workers)

    def submit(self, job: Job) -> None:
        """Start a job. There must be fewer than `size` under way."""
        worker = next((worker for worker in self._workers if worker.job is None), None)
        if worker is None:
            assert len(self._workers) < self.size
            worker = _Child()
            self._workers.append(worker)
        worker.job = job
        # If the worker is dead, `events` will find that out.
        with suppress(OSError):
            worker.connection.send(job)

    def events(self, timeout: float) -> list[tuple[Job, Event]]:
        """What the jobs have emitted, each ending with a `Done`. Waits only if there is none."""
        busy = {worker.connection: worker for worker in self._workers if worker.job}
        found: list[tuple[Job, Event]] = []
        ready = _readable(list(busy), timeout)
        for worker in [worker for connection, worker in busy.items() if connection in ready]:
            assert worker.job
            try:
                items = worker.connection.recv()
            except (EOFError, OSError):
                items = [Done(WORKER_LOST)]
                worker.cancelled = True
            found += [(worker.job, item) for item in items]
            if isinstance(items[-1], Done):
                worker.job = None
                if worker.cancelled:
                    self._workers.remove(worker)
                    worker.end()
        return found

    def cancel(self, job: Job) -> None:
        """Cut one job short. Its events still come, and still end with a `Done`."""
        for worker in self._workers:
            if worker.job is job:
                worker.cancelled = True
                with suppress(OSError):
                    worker.socket.shutdown(socket.SHUT_WR)

    def stop(self) -> Iterator[tuple[Job, Event]]:
        """Cut the jobs short, and give what they still had to emit."""
        self._hang_up()
        while self.busy and (found := self.events(_STOP_SECONDS)):
            yield from found

    def _hang_up(self) -> None:
        for worker in self._workers:
            with suppress(OSError):
                worker.socket.shutdown(socket.SHUT_WR)


def _readable(connections: list[Connection[Any, Any]], timeout: float) -> Sequence[object]:
    while True:
        # On Windows, Ctrl-C breaks off the wait even if it has been handled.
        with suppress(InterruptedError):
            return wait(connections, timeout)


def run_one(job: Job, stop: threading.Event | None = None) -> Iterator[Event]:
    """The events of one job, run in a worker of its own until it is done or `stop` is set.

    Raises `InputError` or `RefereeError` if the job fails.
    """
    with LocalPool(1) as pool:
        pool.submit(job)
        while pool.busy and not (stop and stop.is_set()):
            for _, event in pool.events(0.1):
                if isinstance(event, Done) and event.failure:
                    raise event.failure.error()
                yield event
