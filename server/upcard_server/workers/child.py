"""A worker process: runs the jobs that come down a socket, and leaves no process behind.

It stops when the socket closes, as it does when the league is killed.
"""

from __future__ import annotations

import asyncio
import gc
import os
import signal
import sys
import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from multiprocessing.connection import Connection
from typing import Any

from upcard_server.bots.leases import leasing
from upcard_server.bots.process import system
from upcard_server.referee.game_fault import GameFault
from upcard_server.workers.events import DealsSoFar, Event, Invitation
from upcard_server.workers.jobs import Job, bots_of, games_of, sittings_of
from upcard_server.workers.watchdog import watching_game

_REPORT_SECONDS = 0.1
"""How long events may gather, so that they are sent and stored in bulk."""


class _JobLoop:
    def __init__(self, connection: Connection[Any, Any]) -> None:
        self._connection = connection
        # Now, before a sitting narrows them to one.
        self._cores = system.cores()
        self._events: list[Event] = []
        self._reporting = threading.RLock()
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
            system.on_signal(number, self._stop)
        try:
            while True:
                job = await self._jobs.get()
                with self._core_for(job) as core, self._watchdog_for(job), leasing():
                    done = await execute(job, self._emit, core)
                    system.end_descendants()
                self._events.append(done)
                self._report()
        except asyncio.CancelledError:
            self._report()

    def _core_for(self, job: Job) -> AbstractContextManager[int]:
        """Only play among bots is kept to its core, so no other job claims one."""
        if any(len(bots_of(sitting)) == 2 for sitting in sittings_of(job)):
            return system.claim_core(self._cores)
        return nullcontext(self._cores[0])

    def _watchdog_for(self, job: Job) -> AbstractContextManager[None]:
        if not any(game.plugin for game in games_of(job)):
            return nullcontext()
        return watching_game(self._is_hung_up, self._leave)

    def _is_hung_up(self) -> bool:
        """During a job, nothing else comes down the socket."""
        return self._connection.poll()

    def _leave(self) -> None:
        """End at once, from any thread. `supervise` sees to the bots."""
        with self._reporting:
            self._report()
            self._connection.close()
            os._exit(0)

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
        # Play cannot go on until the first two have been read, and a guest's leaving ends the job.
        if isinstance(event, Invitation | DealsSoFar | GameFault):
            self._report()

    def _report(self) -> None:
        with self._reporting, suppress(OSError):
            events, self._events = self._events, []
            if events:
                self._connection.send(events)


def _work() -> None:
    # Windows discards what has been sent over a socket that is left open at exit.
    with Connection(system.take_socket(int(sys.argv[1]))) as connection:
        asyncio.SelectorEventLoop().run_until_complete(_JobLoop(connection).serve())


def main() -> None:
    """Run as `python -m upcard_server.workers.child SOCKET`."""
    gc.set_threshold(20_000)
    system.supervise(_work)


if __name__ == "__main__":
    main()
