"""Worker processes on this machine, one job at a time each."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from types import TracebackType
from typing import TYPE_CHECKING, Any

from upcard_server.league.settings import cores

if TYPE_CHECKING:
    from upcard_server.workers.jobs import Job

_WORKER = "upcard_server.workers.child"
_STOP_SECONDS = 10


class _Worker:
    def __init__(self, core: int) -> None:
        self.core = core
        self.job: Job | None = None
        self.cancelled = False
        self.socket, theirs = socket.socketpair()
        with theirs:
            # The secret travels over the socket, where no bot can look. A session of its own lets
            # the worker outlive a signal to our process group, and clean up.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", _WORKER, str(theirs.fileno()), str(core)],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
                env={"GRPC_VERBOSITY": "NONE", **os.environ, "GRPC_ENABLE_FORK_SUPPORT": "0"},
            )
        self.connection: Connection[Any, Any] = Connection(os.dup(self.socket.fileno()))

    def end(self) -> None:
        self.connection.close()
        self.socket.close()
        try:
            self.process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            from upcard_server.bots.process.process_tree import descendants, kill_all

            kill_all(descendants(self.process.pid))
            self.process.wait()


class LocalPool:
    """Up to `size` workers, each with a core of its own as far as there are cores."""

    def __init__(self, size: int) -> None:
        self.size = size
        available = cores()
        # Two small leagues at once should not both settle on the first core.
        self._cores = [available[(os.getpid() + n) % len(available)] for n in range(size)]
        self._workers: list[_Worker] = []

    def __enter__(self) -> LocalPool:
        """Start the first workers now, so that they load while the caller does."""
        while self._cores and len(self._workers) < 2:
            self._workers.append(_Worker(self._cores.pop(0)))
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._hang_up()
        while self._workers:
            self._workers.pop().end()

    @property
    def busy(self) -> int:
        """How many jobs are under way."""
        return sum(worker.job is not None for worker in self._workers)

    def submit(self, job: Job) -> None:
        """Start a job. There must be fewer than `size` under way."""
        worker = next((worker for worker in self._workers if worker.job is None), None)
        if worker is None:
            worker = _Worker(self._cores.pop(0))
            self._workers.append(worker)
        worker.job = job
        # If the worker is dead, `news` will find that out.
        with suppress(OSError):
            worker.connection.send(job)

    def events(self, timeout: float) -> list[tuple[Job, object]]:
        """What the jobs have emitted, each ending with a `Done`. Waits only if there is none."""
        from upcard_server.workers.jobs import Done, WorkerLost

        busy = {worker.connection: worker for worker in self._workers if worker.job}
        found: list[tuple[Job, object]] = []
        ready = wait(list(busy), timeout)
        for worker in [worker for connection, worker in busy.items() if connection in ready]:
            assert worker.job
            try:
                items = worker.connection.recv()
            except (EOFError, OSError):
                items = [Done(WorkerLost())]
                worker.cancelled = True
            found += [(worker.job, item) for item in items]
            if isinstance(items[-1], Done):
                worker.job = None
                if worker.cancelled:
                    self._workers.remove(worker)
                    self._cores.append(worker.core)
                    worker.end()
        return found

    def cancel(self, job: Job) -> None:
        """Cut one job short. Its news still comes, and still ends with a `Done`."""
        for worker in self._workers:
            if worker.job is job:
                worker.cancelled = True
                with suppress(OSError):
                    worker.socket.shutdown(socket.SHUT_WR)

    def stop(self) -> Iterator[tuple[Job, object]]:
        """Cut the jobs short, and give what they still had to tell."""
        self._hang_up()
        while self.busy and (found := self.events(_STOP_SECONDS)):
            yield from found

    def _hang_up(self) -> None:
        for worker in self._workers:
            with suppress(OSError):
                worker.socket.shutdown(socket.SHUT_WR)
