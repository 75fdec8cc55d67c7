"""The queue of jobs in PostgreSQL: Procrastinate's, with a ticket and news for each job.

A coordinator keeps renewing its tickets, and a worker its heartbeat. Whatever stops is swept up.
Every step can be repeated, since an outage can hide whether it was committed.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar, cast

import sqlalchemy as sa
from procrastinate.connector import BaseConnector
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager
from psycopg.types.json import Jsonb
from sqlalchemy.exc import IntegrityError

from upcard_server.store.database import Database

STALLED_SECONDS = 10
"""How long a worker may be silent before its jobs go to others."""
TICKET_SECONDS = 30
"""How long a coordinator may be silent before its jobs are dropped."""
MAX_ATTEMPTS = 10
_PLAIN, _SANDBOX = "plain", "sandbox"
"""The queues that workers share. Each also has one of its own, named by its id."""
_SWEEP_LOCK = 67

Items = list[dict[str, Any]]
_Result = TypeVar("_Result")


class Order(NamedTuple):
    """A job to be queued."""

    job: dict[str, Any]
    sandbox: bool
    """Whether only a worker with a sandbox may take it."""


class Claim(NamedTuple):
    """A job that a worker has taken."""

    id: int
    ticket: str
    job: dict[str, Any]


class Slots(NamedTuple):
    """How many jobs the live workers can run at once."""

    total: int
    sandbox: int


class _Transaction(BaseConnector):
    """Runs Procrastinate's queries and ours together, to be committed as one."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self.jobs = JobManager(self)

    def run(self, query: str, **arguments: Any) -> list[Any]:
        result = self._connection.exec_driver_sql(query, arguments)
        return list(result) if result.returns_rows else []

    async def execute_query_all_async(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        return [row._asdict() for row in self.run(query, **arguments)]

    async def execute_query_one_async(self, query: str, **arguments: Any) -> dict[str, Any]:
        return (await self.execute_query_all_async(query, **arguments))[0]

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        self.run(query, **arguments)


class Queue:
    """The queue in one PostgreSQL database."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @contextmanager
    def _transaction(self) -> Iterator[_Transaction]:
        with self._db.writing() as session:
            yield _Transaction(session.connection())

    def put(self, orders: Mapping[str, Order]) -> None:
        """Queue jobs, each under its ticket, unless that ticket is there already."""
        insert = "INSERT INTO queue_ticket (id) VALUES (%(id)s) ON CONFLICT DO NOTHING RETURNING id"
        with self._transaction() as tx:
            for ticket, order in orders.items():
                if tx.run(insert, id=ticket):
                    queue = _SANDBOX if order.sandbox else _PLAIN
                    arguments: Any = Jsonb(
                        {"ticket": ticket, "job": order.job, "queue": queue, "tried": []}
                    )
                    job = Job(
                        queue=queue,
                        task_name=order.job["kind"],
                        task_kwargs=arguments,
                        lock=None,
                        queueing_lock=None,
                    )
                    tx.run(
                        "UPDATE queue_ticket SET job_id = %(job)s WHERE id = %(id)s",
                        job=_result(tx.jobs.defer_job_async(job)).id,
                        id=ticket,
                    )

    def renew(self, tickets: Collection[str]) -> set[str]:
        """Keep these tickets' jobs from being dropped. Gives those that have been already."""
        query = "UPDATE queue_ticket SET renewed_at = now() WHERE id = ANY(%(ids)s) RETURNING id"
        with self._transaction() as tx:
            return set(tickets) - {row.id for row in tx.run(query, ids=list(tickets))}

    def drop(self, tickets: Collection[str]) -> None:
        """Forget these tickets and their news. A job that is still running is cut short."""
        with self._transaction() as tx:
            _drop(tx, tickets)

    def news(self, tickets: Collection[str], heard: list[int]) -> list[tuple[int, str, Items]]:
        """The news of these tickets in order, each with an id to give back once it is `heard`."""
        query = "SELECT id, ticket, items FROM queue_news WHERE ticket = ANY(%(ids)s) ORDER BY id"
        with self._transaction() as tx:
            if heard:
                tx.run("DELETE FROM queue_news WHERE id = ANY(%(ids)s)", ids=heard)
            return [tuple(row) for row in tx.run(query, ids=list(tickets))]

    def slots(self) -> Slots:
        """What the live workers offer."""
        query = """SELECT sum(slots), sum(slots) FILTER (WHERE sandbox)
            FROM queue_worker JOIN procrastinate_workers USING (id)
            WHERE last_heartbeat > now() - make_interval(secs => %(seconds)s)"""
        with self._transaction() as tx:
            return Slots(*(n or 0 for n in tx.run(query, seconds=STALLED_SECONDS)[0]))

    def beat(self, worker: int | None, slots: int, sandbox: bool) -> int:
        """Show that a worker is alive. Gives its id, a new one if it had been given up."""
        with self._transaction() as tx:
            if worker is not None:
                _result(tx.jobs.update_heartbeat(worker))
                if tx.run("SELECT 1 FROM queue_worker WHERE id = %(id)s", id=worker):
                    return worker
            worker = _result(tx.jobs.register_worker())
            insert = "INSERT INTO queue_worker VALUES (%(id)s, %(slots)s, %(sandbox)s)"
            tx.run(insert, id=worker, slots=slots, sandbox=sandbox)
            return worker

    def take(self, worker: int, sandbox: bool) -> Claim | None:
        """The oldest job that this worker can run."""
        try:
            with self._transaction() as tx:
                queues = [_PLAIN, _SANDBOX] if sandbox else [_PLAIN]
                job = _result(tx.jobs.fetch_job([*queues, str(worker)], worker))
        except IntegrityError:
            # The worker was given up for dead. Its next heartbeat enrols it again.
            return None
        return _claim(job) if job else None

    def tell(self, claim: Claim, items: Items, last: bool) -> None:
        """Pass on a job's news. The `last` ends the job, and only one worker's is heard."""
        with self._transaction() as tx:
            _tell(tx, claim, items, last)

    def pass_on(self, claim: Claim, worker: int) -> bool:
        """Give a job to a worker that has not tried it. False if there is none, and it stays."""
        held = """SELECT args FROM procrastinate_jobs
            WHERE id = %(id)s AND status = 'doing' AND worker_id = %(worker)s FOR UPDATE"""
        untried = """SELECT id FROM queue_worker
            WHERE id <> ALL(%(tried)s) AND (sandbox OR %(plain)s) ORDER BY random() LIMIT 1"""
        move = """UPDATE procrastinate_jobs SET status = 'todo', queue_name = %(queue)s,
            args = jsonb_set(args, '{tried}', %(tried)s) WHERE id = %(id)s"""
        with self._transaction() as tx:
            for (arguments,) in tx.run(held, id=claim.id, worker=worker):
                tried = [*arguments["tried"], worker]
                others = tx.run(untried, tried=tried, plain=arguments["queue"] == _PLAIN)
                if not others:
                    return False
                tx.run(move, id=claim.id, queue=str(others[0].id), tried=Jsonb(tried))
        return True

    def reconcile(self, worker: int, running: Collection[int]) -> set[int]:
        """Hand back the worker's jobs that it is not running. Gives those no longer wanted."""
        with self._transaction() as tx:
            for job in _result(tx.jobs.list_jobs_async(status="doing", worker_id=worker)):
                if job.id not in running:
                    _hand_back(tx, job)
            query = "SELECT id FROM procrastinate_jobs WHERE id = ANY(%(ids)s)"
            return set(running) - {row.id for row in tx.run(query, ids=list(running))}

    def leave(self, worker: int) -> None:
        """Hand back all of a worker's jobs, and take it off the list."""
        self.reconcile(worker, ())
        with self._transaction() as tx:
            _result(tx.jobs.unregister_worker(worker))

    def sweep(self, given_up: Items) -> None:
        """Drop silent coordinators' jobs, and queue silent workers' jobs again.

        A job that has been tried too often ends instead, with `given_up` as its news.
        """
        expired = """SELECT id FROM queue_ticket
            WHERE renewed_at < now() - make_interval(secs => %(seconds)s) FOR UPDATE SKIP LOCKED"""
        stranded = """UPDATE procrastinate_jobs SET queue_name = args->>'queue'
            WHERE queue_name <> args->>'queue'
            AND queue_name NOT IN (SELECT id::text FROM queue_worker)"""
        with self._transaction() as tx:
            if not tx.run("SELECT pg_try_advisory_xact_lock(%(key)s)", key=_SWEEP_LOCK)[0][0]:
                return
            _drop(tx, [row.id for row in tx.run(expired, seconds=TICKET_SECONDS)])
            stalled = tx.jobs.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS)
            for job in _result(stalled):
                if job.attempts + 1 < MAX_ATTEMPTS:
                    _hand_back(tx, job)
                else:
                    _tell(tx, _claim(job), given_up, last=True)
            _result(tx.jobs.prune_stalled_workers(STALLED_SECONDS))
            tx.run(stranded)


def _result(call: Coroutine[Any, Any, _Result]) -> _Result:
    """Procrastinate's calls are async, but on a `_Transaction` they never wait, so need no loop."""
    try:
        call.send(None)
    except StopIteration as end:
        return cast(_Result, end.value)
    raise AssertionError("a call to Procrastinate waited for an event loop")


def _claim(job: Job) -> Claim:
    arguments: Any = job.task_kwargs
    assert job.id
    return Claim(job.id, arguments["ticket"], arguments["job"])


def _drop(tx: _Transaction, tickets: Collection[str]) -> None:
    query = "DELETE FROM queue_ticket WHERE id = ANY(%(ids)s) RETURNING job_id"
    jobs = [row.job_id for row in tx.run(query, ids=list(tickets))]
    tx.run("DELETE FROM procrastinate_jobs WHERE id = ANY(%(ids)s)", ids=jobs)


def _tell(tx: _Transaction, claim: Claim, items: Items, last: bool) -> None:
    # The ticket is locked before the job, as in `_drop`.
    tx.run("SELECT 1 FROM queue_ticket WHERE id = %(id)s FOR KEY SHARE", id=claim.ticket)
    if tx.run("SELECT 1 FROM procrastinate_jobs WHERE id = %(id)s FOR UPDATE", id=claim.id):
        insert = "INSERT INTO queue_news (ticket, items) VALUES (%(ticket)s, %(items)s)"
        tx.run(insert, ticket=claim.ticket, items=json.dumps(items))
        if last:
            # Deleted, since it holds the league's secret.
            _result(tx.jobs.finish_job_by_id_async(claim.id, Status.SUCCEEDED, delete_job=True))


def _hand_back(tx: _Transaction, job: Job) -> None:
    unchanged = """SELECT 1 FROM procrastinate_jobs
        WHERE id = %(id)s AND status = 'doing' AND attempts = %(attempts)s FOR UPDATE"""
    if tx.run(unchanged, id=job.id, attempts=job.attempts):
        _result(tx.jobs.retry_job(job))
