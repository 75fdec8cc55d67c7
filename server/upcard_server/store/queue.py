"""What we keep beside Procrastinate's queue: a ticket for each job, and what each worker offers.

A job's worker writes its progress on the ticket, and its coordinator reads and renews that.
Every step can be repeated, since an outage can hide whether it was committed.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import psycopg
from procrastinate import App, SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException
from sqlalchemy.exc import DBAPIError

from upcard_server.store.database import Database
from upcard_server.store.failures import explained

STALLED_SECONDS = 10
"""How long a worker may be silent before its jobs go to others."""
TICKET_SECONDS = 30
"""How long a coordinator may be silent before its jobs are dropped."""
TASK = "run_job"
PLAIN, SANDBOX = "plain", "sandbox"
"""The queues that workers share. Each also has one of its own, under its name."""

_LIVE = f"renewed_at > now() - interval '{STALLED_SECONDS} s'"


class Offer(NamedTuple):
    """A worker, and what it can run."""

    name: str
    slots: int
    sandbox: bool


class Progress(NamedTuple):
    """What is new on a ticket."""

    job_id: int
    stored: list[int]
    outcome: object
    """The job's other events as JSON, or None until it has ended."""


@contextmanager
def explained_queue(db: Database) -> Iterator[None]:
    """Turn Procrastinate's database errors into those that `Database` raises."""
    with explained(db.label, is_sqlite=False):
        try:
            yield
        except ConnectorException as error:
            cause: Any = error.__cause__ or error
            raise DBAPIError.instance(None, None, cause, psycopg.Error) from None


def _json(value: object) -> str:
    """Without escapes for letters outside ASCII, which jsonb refuses in a SQL_ASCII database."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


class Queue:
    """The queue in one PostgreSQL database."""

    def __init__(self, db: Database) -> None:
        self._db = db
        # It is never opened: it is lent our connections, so that a job and its ticket go together.
        self._app = App(connector=SyncPsycopgConnector(json_dumps=_json))

    def put(self, queue: str, **arguments: Any) -> int:
        """Queue a job with these arguments for its task. Gives its id."""
        with self._db.writing() as session, explained_queue(self._db):
            connection = session.connection()
            driver = connection.connection.driver_connection
            job = self._app.configure_task(TASK, queue=queue, connection=driver).defer(**arguments)
            connection.exec_driver_sql("INSERT INTO queue_ticket (job_id) VALUES (%s)", (job,))
            return job

    def drop(self, jobs: Collection[int]) -> None:
        """Forget these jobs. One that is running is cut short."""
        for job in jobs:
            with self._db.writing() as session, explained_queue(self._db):
                connection = session.connection()
                driver = connection.connection.driver_connection
                connection.exec_driver_sql("DELETE FROM queue_ticket WHERE job_id = %s", (job,))
                self._app.job_manager.cancel_job_by_id(
                    job, abort=True, delete_job=True, connection=driver
                )

    def renew(self, jobs: Collection[int]) -> set[int]:
        """Keep these jobs from being dropped. Gives those that have been already."""
        query = "UPDATE queue_ticket SET renewed_at = now() WHERE job_id = ANY(%s) RETURNING job_id"
        return set(jobs) - {job for (job,) in self._run(query, list(jobs))}

    def expired(self) -> list[int]:
        """The jobs whose coordinators have gone silent."""
        query = "SELECT job_id FROM queue_ticket WHERE renewed_at < now() - %s * interval '1 s'"
        return [job for (job,) in self._run(query, TICKET_SECONDS)]

    def report(self, job: int, stored: Collection[int], outcome: str | None = None) -> None:
        """Add to a job's progress. If it was run twice, the first outcome stands."""
        query = """UPDATE queue_ticket SET stored = stored || %s::integer[], outcome = %s::json
            WHERE job_id = %s AND outcome IS NULL"""
        self._run(query, list(stored), outcome, job)

    def progress(self, seen: Mapping[int, int]) -> list[Progress]:
        """What is new, given how many stored matches have been seen of each job."""
        query = """SELECT job_id, stored[seen + 1:], outcome
            FROM queue_ticket JOIN unnest(%s::bigint[], %s::integer[]) AS known (job_id, seen)
            USING (job_id) WHERE cardinality(stored) > seen OR outcome IS NOT NULL"""
        return [Progress(*row) for row in self._run(query, list(seen), list(seen.values()))]

    def mark_tried(self, job: int, worker: str) -> set[str]:
        """Note that a worker cannot build a job's bots. Gives all that cannot."""
        query = (
            "UPDATE queue_ticket SET tried = tried || %s::text WHERE job_id = %s RETURNING tried"
        )
        return {worker}.union(*(tried for (tried,) in self._run(query, worker, job)))

    def offer(self, offer: Offer) -> None:
        """List a worker, as live for the next `STALLED_SECONDS`."""
        query = """INSERT INTO queue_worker (name, slots, sandbox) VALUES (%s, %s, %s)
            ON CONFLICT (name) DO UPDATE SET renewed_at = now()"""
        self._run(query, *offer)

    def offers(self, silent_too: bool = False) -> list[Offer]:
        """The live workers by name, and if asked those that are silent but not yet forgotten."""
        query = f"SELECT name, slots, sandbox FROM queue_worker WHERE %s OR {_LIVE} ORDER BY name"
        return [Offer(*row) for row in self._run(query, silent_too)]

    def forget_silent(self) -> None:
        """Take the silent workers off the list, until they offer again."""
        self._run(f"DELETE FROM queue_worker WHERE NOT {_LIVE}")

    def leave(self, worker: str) -> None:
        """Take a worker off the list."""
        self._run("DELETE FROM queue_worker WHERE name = %s", worker)

    def _run(self, query: str, *arguments: object) -> list[Any]:
        with self._db.writing() as session:
            result = session.connection().exec_driver_sql(query, [arguments])
            return list(result) if result.returns_rows else []
