"""One `LocalPool` for many threads, each of which runs a job."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from upcard_server.workers.events import Done, Event
from upcard_server.workers.jobs import Job
from upcard_server.workers.local_pool import LocalPool


class SharedPool:
    """Keeps each job's events until its thread wants them, so that play never waits for it."""

    def __init__(self, pool: LocalPool) -> None:
        self._pool, self._lock = pool, threading.Lock()
        self._running: dict[int, tuple[Job, SimpleQueue[Event], Callable[[], bool]]] = {}

    def run(self, job: Job, cut_short: Callable[[], bool]) -> Iterator[list[Event]]:
        """The job's events, in batches. The last ends with `Done`, even if it is cut short."""
        inbox: SimpleQueue[Event] = SimpleQueue()
        with self._lock:
            self._pool.submit(job)
            self._running[id(job)] = job, inbox, cut_short
        while True:
            batch = [inbox.get()]
            with self._lock:
                batch += [inbox.get() for _ in range(inbox.qsize())]
            yield batch
            if isinstance(batch[-1], Done):
                return

    def poll(self) -> None:
        """Hand out the events that have come. It does not wait."""
        with self._lock:
            for job, event in self._pool.events(0):
                self._running[id(job)][1].put(event)
                if isinstance(event, Done):
                    del self._running[id(job)]
            for job, _, cut_short in self._running.values():
                if cut_short():
                    self._pool.cancel(job)
