"""Keeps a database's competition to one server, with a lock that dies with its process."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager

import sqlalchemy as sa
from filelock import FileLock, Timeout

from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseFailure
from upcard_server.store.playing import (
    COMPETITION,
    HEARTBEAT_SECONDS,
    SILENCE_SECONDS,
    end_when_silent,
    playing,
)

# The key has the table's id in it, since each schema of a database can hold a competition.
_TAKE = sa.text(
    "SELECT pg_try_advisory_xact_lock(66, 'competition'::regclass::oid::int), pg_backend_pid()"
)
_HOLDER = sa.text(
    "SELECT pid FROM pg_locks JOIN pg_database ON pg_database.oid = database "
    "WHERE locktype = 'advisory' AND classid = 66 AND objid = 'competition'::regclass "
    "AND datname = current_database()"
)


def serve_lock(db: Database, lost: threading.Event) -> AbstractContextManager[None]:
    """Hold the lock for a block, or raise `InputError` if another server has it.

    If another takes it while PostgreSQL is out of reach, `lost` is set and the block's end raises.
    """
    return _file_lock(db) if db.is_sqlite else _advisory_lock(db, lost)


def refuse_if_served(location: str) -> None:
    """Raise `InputError` if a server has the lock of this database, which need not be there."""
    try:
        db = Database(location)
    except InputError:
        return
    with db, serve_lock(db, threading.Event()):
        pass


def _taken(db: Database) -> InputError:
    return InputError(
        f"{db.label}: another `upcard serve` is hosting this competition. "
        "Stop that one first, or give this one its own --db."
    )


@contextmanager
def _file_lock(db: Database) -> Iterator[None]:
    # Not the database itself: closing any descriptor of that would drop SQLite's own locks.
    lock = FileLock(f"{os.path.realpath(db.label)}-serve", mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise _taken(db) from None
    except OSError as error:
        raise InputError(
            f"{lock.lock_file}: {error.strerror}. Make it and its folder writable."
        ) from None
    try:
        # To test the lock above is to take it, which could turn a starting server away.
        with playing(db, COMPETITION):
            yield
    finally:
        lock.release()


@contextmanager
def _advisory_lock(db: Database, lost: threading.Event) -> Iterator[None]:
    taken: Future[None] = Future()
    failures: list[Exception] = []
    done = threading.Event()

    def keep() -> None:
        try:
            _hold(db, taken, done)
        except Exception as error:
            if taken.done():
                failures.append(error)
                lost.set()
            else:
                taken.set_exception(error)

    thread = threading.Thread(target=keep, name="serve lock", daemon=True)
    thread.start()
    try:
        taken.result()
        yield
    finally:
        done.set()
        thread.join()
    if failures:
        raise failures[0]


def _hold(db: Database, taken: Future[None], done: threading.Event) -> None:
    """Keep the lock until `done`, and take it again whenever its connection has broken.

    It belongs to an open transaction, because behind a pooler a session is nobody's own.
    """
    ours = None
    while not done.is_set():
        try:
            with db.writing() as session:
                connection = session.connection()
                end_when_silent(connection, SILENCE_SECONDS)
                got, backend = connection.execute(_TAKE).one()
                if got:
                    ours = backend
                    if not taken.done():
                        taken.set_result(None)
                    while not done.wait(HEARTBEAT_SECONDS):
                        connection.execute(sa.text("SELECT 1"))
                # PostgreSQL may not know yet that our last connection has broken.
                elif ours is None or connection.scalar(_HOLDER) not in (ours, None):
                    raise _taken(db)
        except (DatabaseFailure, sa.exc.TimeoutError):
            if not taken.done():
                raise
        done.wait(HEARTBEAT_SECONDS)
