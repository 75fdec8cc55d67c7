"""The coordinator's side: queues jobs for `upcard worker` processes, and collects their events."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Self

from upcard_server.bots.blame import BotChanged
from upcard_server.errors import InputError
from upcard_server.store.database import Database, require_postgres
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.queue import PLAIN, SANDBOX, Offer, Queue
from upcard_server.workers.events import WORKER_LOST, Done, Event, Failure, Stored
from upcard_server.workers.jobs import Job
from upcard_server.workers.remote.outage import OUTAGE_SECONDS, Outage
from upcard_server.workers.remote.shipping import Sender, needs_sandbox, outcome_from_json

_POLL_SECONDS = 0.1
_RENEW_SECONDS = 1
_LEAST_AHEAD = 2


@dataclass
class _Ticket:
    job: Job
    seen: int = 0
    """How many of its stored matches have been passed on."""


class RemotePool:
    """The `Pool` of a PostgreSQL database. Only `events` waits for it, or raises for it."""

    def __init__(self, db: Database, log: Callable[[str], None]) -> None:
        require_postgres(db.label)
        self._queue, self._sender, self._log = Queue(db), Sender(db), log
        self._outage = Outage(log, OUTAGE_SECONDS)
        self._offers: list[Offer] = []
        self._unsent: list[Job] = []
        self._tickets: dict[int, _Ticket] = {}
        self._over: list[int] = []
        self._found: list[tuple[Job, Event]] = []
        self._next_renewal = 0.0
        self._wanted: str | None = None

    def __enter__(self) -> Self:
        with self._outage.endured():
            self._offers = self._queue.offers()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.stop()

    @property
    def size(self) -> int:
        """The live workers' slots, and enough more that none of them waits for its next job."""
        slots = sum(offer.slots for offer in self._offers)
        return slots + max(_LEAST_AHEAD, slots // 2)

    @property
    def cores(self) -> int:
        """The slots of the live workers whose sandboxes work."""
        return sum(offer.slots for offer in self._offers if offer.sandbox)

    @property
    def busy(self) -> int:
        """How many jobs are queued or under way."""
        return len(self._unsent) + len(self._tickets)

    def submit(self, job: Job) -> None:
        """Accept a job. The next `events` queues it."""
        self._unsent.append(job)

    def events(self, timeout: float) -> list[tuple[Job, Event]]:
        """As `Pool.events`, with `Stored` for matches. Raises only for an outage past its limit."""
        deadline = time.monotonic() + timeout
        while True:
            if self._outage.worth_trying:
                with self._outage.endured():
                    self._renew()
                    self._send()
                    self._receive()
            if self._found or (left := deadline - time.monotonic()) <= 0:
                found, self._found = self._found, []
                return found
            time.sleep(min(left, _POLL_SECONDS))
            if left <= _POLL_SECONDS:
                return []

    def cancel(self, job: Job) -> None:
        """The next `events` withdraws it. Its worker stores what has finished."""
        self._unsent = [other for other in self._unsent if other is not job]
        for key in [key for key, ticket in self._tickets.items() if ticket.job is job]:
            del self._tickets[key]
            self._over.append(key)
        self._next_renewal = 0.0
        self._found.append((job, Done(WORKER_LOST)))

    def stop(self) -> Iterator[tuple[Job, Event]]:
        """Withdraw the jobs. Their workers cut them short, and store what has finished."""
        jobs = [*self._tickets, *self._over]
        self._unsent, self._tickets, self._over = [], {}, []
        # Failing that, their tickets run out.
        with suppress(DatabaseUnavailable):
            # The newest first, or a worker that is set free would start one of them.
            self._queue.drop(sorted(jobs, reverse=True))
        return iter(())

    def _renew(self) -> None:
        if time.monotonic() < self._next_renewal:
            return
        self._unsent += [self._tickets.pop(key).job for key in self._queue.renew(self._tickets)]
        self._queue.drop(self._over)
        self._over = []
        self._offers = self._queue.offers()
        self._next_renewal = time.monotonic() + _RENEW_SECONDS
        self._explain_wait()

    def _explain_wait(self) -> None:
        jobs = [*self._unsent, *(ticket.job for ticket in self._tickets.values())]
        if not jobs:
            return
        wanted = None
        if not self._offers:
            wanted = "a worker"
        elif any(map(needs_sandbox, jobs)) and not any(offer.sandbox for offer in self._offers):
            wanted = "a worker whose sandbox works"
        if wanted and wanted != self._wanted:
            self._log(f"Waiting for {wanted}. Start one with: upcard worker --db URL")
        self._wanted = wanted

    def _send(self) -> None:
        while self._unsent:
            job = self._unsent[0]
            try:
                arguments = self._sender.send(job)
            except DatabaseUnavailable:
                raise
            except BotChanged as error:
                self._found.append((job, Done(Failure("changed", str(error), error.name))))
            except InputError as error:
                self._found.append((job, Done(Failure("input", str(error)))))
            else:
                queue = SANDBOX if needs_sandbox(job) else PLAIN
                self._tickets[self._queue.put(queue, **arguments)] = _Ticket(job)
            del self._unsent[0]

    def _receive(self) -> None:
        seen = {key: ticket.seen for key, ticket in self._tickets.items()}
        for key, stored, outcome in self._queue.progress(seen) if seen else ():
            ticket = self._tickets[key]
            ticket.seen += len(stored)
            events: list[Event] = [Stored(stored)] if stored else []
            if outcome is not None:
                events += outcome_from_json(outcome)
                del self._tickets[key]
                self._over.append(key)
            self._found += [(ticket.job, event) for event in events]
