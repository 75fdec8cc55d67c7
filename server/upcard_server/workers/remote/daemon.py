"""The worker's side: takes jobs from the queue, runs them here, and stores their matches."""

from __future__ import annotations

import socket
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from upcard_server.bots.build import BuildFailed, is_ready
from upcard_server.bots.sandbox import require_sandbox
from upcard_server.check.step import CheckStep
from upcard_server.errors import InputError
from upcard_server.records import MatchRecord
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.matches import stored_among
from upcard_server.store.queue import Claim, Queue
from upcard_server.workers.jobs import BuildJob, Done, Job, SeatReport, SittingJob, Stored
from upcard_server.workers.local_pool import LocalPool
from upcard_server.workers.recording import store_events
from upcard_server.workers.remote.heartbeat import Heartbeat
from upcard_server.workers.remote.messages import RemoteJob, item_to_json, job_from_json
from upcard_server.workers.remote.outage import OUTAGE_SECONDS, Outage
from upcard_server.workers.remote.shipping import Receiver

_POLL_SECONDS = 0.2
_RECONCILE_SECONDS = 1


@dataclass(eq=False)
class _Task:
    """A job in hand, and all of its news that the database does not have yet."""

    claim: Claim
    job: RemoteJob | None = None
    """None until its bots have been fetched."""
    running: Job | None = None
    """What the pool is doing for it: the job, or a build that it needs first."""
    unstored: list[tuple[Job, object]] = field(default_factory=list)
    untold: list[int] = field(default_factory=list)
    closing: list[object] = field(default_factory=list)
    """Told only at the end, so that a job which is run again says nothing twice."""
    done: Done | None = None
    unbuilt: bool = False
    """Whether a build failed, for which this machine may be to blame."""


class Worker:
    """Runs up to `slots` of a database's jobs at once."""

    def __init__(self, db: Database, slots: int, log: Callable[[str], None]) -> None:
        self._db, self._queue, self._receiver = db, Queue(db), Receiver(db)
        self._pool, self._log, self._outage = LocalPool(slots), log, Outage(log)
        self._tasks: list[_Task] = []
        self._failed_builds: dict[tuple[Path, object], str] = {}
        self._next_reconcile = 0.0
        self._sandbox = True
        try:
            require_sandbox()
        except InputError as error:
            self._sandbox = False
            log(f"Sandboxed jobs are left to other workers: {error}")

    def run(self, stop: threading.Event) -> None:
        """Work until told to stop. Then store what has finished, and hand the rest back."""
        with self._pool, Heartbeat(self._queue, self._pool.size, self._sandbox) as heartbeat:
            self._log(f"Working for {self._db.label}, {self._pool.size} at once. Ctrl-C stops.")
            while not stop.is_set() and heartbeat.error is None:
                if self._outage.worth_trying:
                    with self._outage.endured():
                        self._deliver(heartbeat.worker)
                        self._reconcile(heartbeat.worker)
                        self._take(heartbeat.worker)
                self._handle(self._pool.events(_POLL_SECONDS))
            # A job that is cut short has not ended: another worker will finish it.
            self._handle(news for news in self._pool.stop() if not isinstance(news[1], Done))
            self._persist(lambda: self._deliver(heartbeat.worker))
        self._persist(lambda: self._queue.leave(heartbeat.worker))
        if heartbeat.error:
            raise heartbeat.error

    def _persist(self, step: Callable[[], None]) -> None:
        self._outage.limit = OUTAGE_SECONDS
        while True:
            with self._outage.endured():
                return step()
            time.sleep(_POLL_SECONDS)

    def _take(self, worker: int) -> None:
        while len(self._tasks) < self._pool.size:
            if not (claim := self._queue.take(worker, self._sandbox)):
                break
            self._tasks.append(_Task(claim))
        for task in self._tasks:
            if not task.running and not task.done:
                try:
                    self._start(task)
                except DatabaseUnavailable:
                    raise
                except InputError as error:
                    task.done = Done(InputError(f"on {socket.gethostname()}: {error}"))

    def _start(self, task: _Task) -> None:
        job = task.job = task.job or job_from_json(task.claim.job, self._receiver.fetch)
        if isinstance(job, SittingJob):
            stored = stored_among(self._db, job.league_id, [number for number, _ in job.matches])
            task.untold += sorted(stored)
            left = [match for match in job.matches if match[0] not in stored]
            if not left:
                task.done = Done()
                return
            job = task.job = replace(job, matches=left)
            cold = [bot for bot in job.bots if not is_ready(bot)]
            for bot in cold:
                if words := self._failed_builds.get((bot.directory, bot.sandbox)):
                    # It has been built before, or it would have come as a bot with a problem.
                    task.unbuilt = True
                    raise InputError(
                        f"{bot.name} has been built before, but no worker can build it now "
                        f"({words}). Install its toolchain, run `upcard sandbox`, and restart "
                        "the workers."
                    )
            job = BuildJob(cold[0]) if cold else job
        task.running = job
        self._pool.submit(job)

    def _handle(self, news: Iterable[tuple[Job, object]]) -> None:
        for job, item in news:
            task = next(task for task in self._tasks if task.running is job)
            if isinstance(job, BuildJob) and isinstance(item, BuildFailed):
                cause = str(item).partition("\n")[0]
                self._failed_builds[job.bot.directory, job.bot.sandbox] = cause
                self._log(f"{job.bot.name} does not build here: {cause}")
            if job is task.job and _is_failed_build(item):
                task.unbuilt = True
            if isinstance(item, Done):
                task.running = None
                if job is task.job or item.error:
                    task.done = item
            elif isinstance(item, MatchRecord):
                task.unstored.append((job, item))
            elif isinstance(item, SeatReport):
                task.unstored.append((job, item))
                task.closing.append(replace(item, log=""))
            elif job is task.job:
                task.closing.append(item)

    def _deliver(self, worker: int) -> None:
        for task in list(self._tasks):
            task.untold += store_events(self._db, task.unstored)
            task.unstored = []
            if task.done and task.unbuilt and self._queue.pass_on(task.claim, worker):
                self._tasks.remove(task)
                continue
            items: list[object] = [Stored(task.untold)] if task.untold else []
            if task.done:
                items += [*task.closing, task.done]
            if items:
                self._queue.tell(task.claim, list(map(item_to_json, items)), task.done is not None)
                task.untold = []
            if task.done:
                self._tasks.remove(task)

    def _reconcile(self, worker: int) -> None:
        if time.monotonic() >= self._next_reconcile:
            unwanted = self._queue.reconcile(worker, [task.claim.id for task in self._tasks])
            self._next_reconcile = time.monotonic() + _RECONCILE_SECONDS
            for task in self._tasks:
                if task.claim.id in unwanted and task.running:
                    self._pool.cancel(task.running)


def _is_failed_build(item: object) -> bool:
    if isinstance(item, CheckStep):
        return item.name == "build" and item.passed is False
    return isinstance(item, BuildFailed)
