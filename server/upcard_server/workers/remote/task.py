"""The Procrastinate task: runs one job on this machine, and stores its matches as they end."""

from __future__ import annotations

import random
import socket
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from procrastinate import BaseRetryStrategy, RetryDecision, jobs

from upcard_server.bots.leases import leasing
from upcard_server.bots.prepare import is_ready
from upcard_server.errors import InputError
from upcard_server.records import MatchRecord
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.matches import stored_among
from upcard_server.store.queue import Queue
from upcard_server.workers.events import BuildFailure, Done, Event, Failure, ProcessLog, SeatReport
from upcard_server.workers.jobs import Job, SharedJob, bots_of, sittings_of
from upcard_server.workers.recording import store_events
from upcard_server.workers.remote.outage import Outage
from upcard_server.workers.remote.shared_pool import SharedPool
from upcard_server.workers.remote.shipping import Receiver, needs_sandbox, outcome_to_json

AT_ONCE = datetime(2000, 1, 1, tzinfo=UTC)
"""When to retry. Procrastinate would take the time from this machine, whose clock may be fast."""
_Result = TypeVar("_Result")


class HandBack(Exception):
    """The job is left to this other worker, or with None to any."""

    def __init__(self, worker: str | None = None) -> None:
        self.worker = worker


class Retry(BaseRetryStrategy):
    """A job that fails has an outcome. One whose task raises has none, so it is always retried."""

    def get_retry_decision(self, *, exception: BaseException, job: jobs.Job) -> RetryDecision:
        queue = exception.worker if isinstance(exception, HandBack) else None
        return RetryDecision(retry_at=AT_ONCE, queue=queue)


class JobRunner:
    """For the worker of this name. Each job has a thread, and they take turns at the database."""

    def __init__(
        self, db: Database, name: str, pool: SharedPool, outage: Outage, log: Callable[[str], None]
    ) -> None:
        self._db, self._name, self._pool, self._outage, self._log = db, name, pool, outage, log
        self._queue, self._receiver, self._lock = Queue(db), Receiver(db), threading.Lock()
        self._unbuildable: set[Path] = set()
        self._missing_games: set[str] = set()
        """What has been said about those that cannot be loaded here."""

    @leasing()
    def run(
        self, key: int, data: object, bundles: Mapping[str, str], cut_short: Callable[[], bool]
    ) -> None:
        """Run the job with this id, and report its outcome. Otherwise raises `HandBack`."""
        try:
            job = self._persist(self._receiver.receive, data, bundles)
        except DatabaseUnavailable:
            raise
        except InputError as error:
            outcome: list[Event] = [Done(Failure("input", f"on {socket.gethostname()}: {error}"))]
        else:
            outcome = self._outcome(key, job, cut_short)
        self._persist(self._queue.report, key, [], outcome_to_json(outcome))

    def _outcome(self, key: int, job: Job, cut_short: Callable[[], bool]) -> list[Event]:
        if sittings := sittings_of(job):
            numbers = [number for sitting in sittings for number, _ in sitting.matches]
            if stored := self._persist(stored_among, self._db, sittings[0].league_id, numbers):
                self._persist(self._queue.report, key, stored)
            left = [rest for each in sittings if (rest := each.without(stored)).matches]
            if not left:
                return [Done()]
            job = SharedJob(left) if isinstance(job, SharedJob) else left[0]
            if any(bot.directory in self._unbuildable for bot in bots_of(job) if not is_ready(bot)):
                self._pass_on(key, job)
        outcome = [] if cut_short() else self._execute(key, job, cut_short)
        if cut_short():
            raise HandBack
        if failures := {event.bot: event for event in outcome if isinstance(event, BuildFailure)}:
            for bot in bots_of(job):
                if bot.name in failures:
                    self._unbuildable.add(bot.directory)
                    cause = failures[bot.name].detail.partition("\n")[0]
                    self._log(f"{bot.name} does not build here: {cause}")
            self._pass_on(key, job)
        match outcome:
            case [*_, Done(Failure("packages", message) as failure)]:
                self._unbuildable.update(b.directory for b in bots_of(job) if not is_ready(b))
                self._log(message)
                self._pass_on(key, job)
                outcome[-1] = Done(
                    replace(failure, message=f"on {socket.gethostname()}: {message}")
                )
            case [*_, Done(Failure("game", message) as failure)]:
                if message not in self._missing_games:
                    self._missing_games.add(message)
                    self._log(f"Its jobs are left to other workers, since {message}")
                self._pass_on(key, job)
                words = f"no worker can play this. On {socket.gethostname()}, {message}"
                outcome[-1] = Done(replace(failure, message=words))
        return outcome

    def _execute(self, key: int, job: Job, cut_short: Callable[[], bool]) -> list[Event]:
        """Gives all events but the matches at the end, so that a rerun reports nothing twice."""
        outcome: list[Event] = []
        for batch in self._pool.run(job, cut_short):
            self._persist(store_events, self._db, [(job, event) for event in batch])
            if numbers := [event.number for event in batch if isinstance(event, MatchRecord)]:
                self._persist(self._queue.report, key, numbers)
            outcome += [
                replace(event, log="") if isinstance(event, SeatReport | ProcessLog) else event
                for event in batch
                if not isinstance(event, MatchRecord)
            ]
        return outcome

    def _pass_on(self, key: int, job: Job) -> None:
        """Leave the job to a worker that has not tried it, if there is one."""
        tried = self._persist(self._queue.mark_tried, key, self._name)
        # Just after an outage, all the others are silent.
        offers = self._persist(lambda: self._queue.offers(silent_too=True))
        able = {offer.name for offer in offers if offer.sandbox or not needs_sandbox(job)}
        if untried := able - tried:
            raise HandBack(random.choice(list(untried)))

    def _persist(self, step: Callable[..., _Result], *arguments: object) -> _Result:
        with self._lock:
            return self._outage.persist(partial(step, *arguments))
