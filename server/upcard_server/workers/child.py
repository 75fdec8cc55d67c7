"""A worker process: runs the jobs that come down a socket, and leaves no process behind.

It is really two. The outer one only waits, so that even if the inner one is killed, somebody is
left to end its bots. Either stops when the socket closes, as it does when the league is killed.
"""

from __future__ import annotations

import asyncio
import gc
import os
import signal
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from multiprocessing.connection import Connection
from typing import Any

from upcard_server.bots.process import process_tree
from upcard_server.bots.process.affinity import claim_core
from upcard_server.workers.events import DealsSoFar, Event, Invitation
from upcard_server.workers.jobs import Job, SittingJob, bots_of
from upcard_server.workers.local_pool import cores

_REPORT_SECONDS = 0.1
"""How long events may gather, so that they are sent and stored in bulk."""


class _JobLoop:
    def __init__(self, connection: Connection[Any, Any]) -> None:
        self._connection = connection
        # Now, before a sitting narrows them to one.
        self._cores = cores()
        self._events: list[Event] = []
        self._jobs: asyncio.Queue[Job] = asyncio.Queue()

    async def serve(self) -> None:
        # Not sooner, since it loads gRPC, after which a process must not fork.
        from upcard_server.workers.execute import execute

        gc.freeze()
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task
        self._task = task
        loop.add_reader(self._connection.fileno(), self._receive)
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._stop)
        try:
            while True:
                job = await self._jobs.get()
                with self._core_for(job) as core:
                    done = await execute(job, self._emit, core)
                    process_tree.end_descendants()
                self._events.append(done)
                self._report()
        except asyncio.CancelledError:
            self._report()

    def _core_for(self, job: Job) -> AbstractContextManager[int]:
        """Only a sitting of two bots is kept to its core, so no other job claims one."""
        if isinstance(job, SittingJob) and len(bots_of(job)) == len(job.seats):
            return claim_core(self._cores)
        return nullcontext(self._cores[0])

    def _receive(self) -> None:
        try:
            self._jobs.put_nowait(self._connection.recv())
        except (EOFError, OSError):
            self._stop()

    def _stop(self) -> None:
        asyncio.get_running_loop().remove_reader(self._connection.fileno())
        if not self._task.cancelling():
            self._task.cancel()

    def _emit(self, event: Event) -> None:
        if not self._events:
            asyncio.get_running_loop().call_later(_REPORT_SECONDS, self._report)
        self._events.append(event)
        # Play cannot go on until these have been read.
        if isinstance(event, Invitation | DealsSoFar):
            self._report()

    def _report(self) -> None:
        events, self._events = self._events, []
        if events:
            with suppress(OSError):
                self._connection.send(events)


def main() -> None:
    """Run as `python -m upcard_server.workers.child SOCKET`."""
    gc.set_threshold(20_000)
    process_tree.adopt_orphans()
    # Forking is safe only because gRPC has not been loaded yet.
    inner = os.fork()
    if inner:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: os.kill(inner, signal.SIGTERM))
        os.waitpid(inner, 0)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
    else:
        # So that no signal to a process group takes both at once.
        os.setpgid(0, 0)
        process_tree.adopt_orphans()
        process_tree.stop_with_parent()
        asyncio.new_event_loop().run_until_complete(_JobLoop(Connection(int(sys.argv[1]))).serve())
    process_tree.end_descendants()
    os._exit(0)


if __name__ == "__main__":
    main()
