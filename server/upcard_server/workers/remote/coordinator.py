"""The coordinator's side: queues jobs for `upcard worker` processes, and collects their news."""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from types import TracebackType
from typing import Self

from upcard_server.errors import InputError
from upcard_server.store.database import Database, require_postgres
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.queue import Order, Queue, Slots
from upcard_server.workers.jobs import Done, Job, Stored
from upcard_server.workers.remote.messages import bots_of, item_from_json, job_to_json
from upcard_server.workers.remote.outage import OUTAGE_SECONDS, Outage
from upcard_server.workers.remote.shipping import Sender

_POLL_SECONDS = 0.1
_RENEW_SECONDS = 1
_LEAST_AHEAD = 2


@dataclass
class _Ticket:
    job: Job
    sandbox: bool
    queued: bool = False
    stored: set[int] = field(default_factory=set)
    """The matches reported so far: a worker that takes over reports them again."""


class RemotePool:
    """The `Pool` of a PostgreSQL database. Only `news` waits for it, or raises for it."""

    def __init__(self, db: Database, log: Callable[[str], None]) -> None:
        require_postgres(db.label)
        self._queue, self._sender, self._log = Queue(db), Sender(db), log
        self._outage = Outage(log, OUTAGE_SECONDS)
        self._slots = Slots(0, 0)
        self._tickets: dict[str, _Ticket] = {}
        self._found: list[tuple[Job, object]] = []
        self._heard: list[int] = []
        self._over: list[str] = []
        self._next_renewal = 0.0
        self._wanted: str | None = None

    def __enter__(self) -> Self:
        with self._outage.endured():
            self._slots = self._queue.slots()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._withdraw()

    @property
    def size(self) -> int:
        """The live workers' slots, and enough more that none of them waits for its next job."""
        return self._slots.total + max(_LEAST_AHEAD, self._slots.total // 2)

    @property
    def busy(self) -> int:
        """How many jobs are queued or under way."""
        return len(self._tickets) + sum(isinstance(item, Done) for _, item in self._found)

    def submit(self, job: Job) -> None:
        """Accept a job. The next `news` queues it."""
        sandbox = any(bot.sandbox is not None for bot in bots_of(job))
        self._tickets[uuid.uuid4().hex] = _Ticket(job, sandbox)

    def events(self, timeout: float) -> list[tuple[Job, object]]:
        """As `Pool.news`, with `Stored` for matches. Raises only for an outage past its limit."""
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

    def stop(self) -> Iterator[tuple[Job, object]]:
        """Withdraw the jobs. Their workers cut them short, and store what has finished."""
        with suppress(DatabaseUnavailable):
            self._receive()
        self._withdraw()
        found, self._found = self._found, []
        yield from found

    def _withdraw(self) -> None:
        tickets = [*self._tickets, *self._over]
        self._tickets, self._over = {}, []
        if tickets:
            # Failing that, they run out.
            with suppress(DatabaseUnavailable):
                self._queue.drop(tickets)

    def _renew(self) -> None:
        if time.monotonic() < self._next_renewal:
            return
        for key in self._queue.renew(self._tickets):
            self._tickets[key].queued = False
        if self._over:
            self._queue.drop(self._over)
            self._over = []
        self._slots = self._queue.slots()
        self._next_renewal = time.monotonic() + _RENEW_SECONDS
        self._explain_wait()

    def _explain_wait(self) -> None:
        if not self._tickets:
            return
        wanted = None
        if not self._slots.total:
            wanted = "a worker"
        elif not self._slots.sandbox and any(t.sandbox for t in self._tickets.values()):
            wanted = "a worker whose sandbox works"
        if wanted and wanted != self._wanted:
            self._log(f"Waiting for {wanted}. Start one with: upcard worker --db URL")
        self._wanted = wanted

    def _send(self) -> None:
        orders = {}
        for key, ticket in list(self._tickets.items()):
            if not ticket.queued:
                try:
                    data = job_to_json(ticket.job, self._sender.describe)
                    orders[key] = Order(data, ticket.sandbox)
                except DatabaseUnavailable:
                    raise
                except InputError as error:
                    self._note(key, Done(error))
        if orders:
            self._queue.put(orders)
            for key in orders:
                self._tickets[key].queued = True

    def _receive(self) -> None:
        if self._tickets:
            news = self._queue.news(self._tickets, self._heard)
            self._heard = [number for number, _, _ in news]
            for _, key, items in news:
                for item in items:
                    self._note(key, item_from_json(item))

    def _note(self, key: str, item: object) -> None:
        ticket = self._tickets[key]
        if isinstance(item, Stored):
            item = Stored([number for number in item.numbers if number not in ticket.stored])
            ticket.stored.update(item.numbers)
        elif isinstance(item, Done):
            del self._tickets[key]
            self._over.append(key)
        self._found.append((ticket.job, item))
