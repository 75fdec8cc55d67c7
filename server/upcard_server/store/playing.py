"""Shows other processes which leagues are being played, by locks that die with their holder.

A lock keeps nobody out, and looking at one changes nothing. Play goes on if it cannot be had.
"""

from __future__ import annotations

import glob
import os
import secrets
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from upcard_server.errors import InputError
from upcard_server.store.database import Database, file_uri

HEARTBEAT_SECONDS = 1
SILENCE_SECONDS = 10
"""After this long without a heartbeat, PostgreSQL frees the lock of a machine that vanished."""
COMPETITION = 0
"""In place of a league's id: whichever of its leagues the competition has got to."""

# The key has the table's id in it, since each schema of a database can hold leagues.
_TAKE = sa.text("SELECT pg_try_advisory_xact_lock_shared('league'::regclass::oid::int, :league)")
_HELD = sa.text(
    f"SELECT CASE classid WHEN 66 THEN {COMPETITION} ELSE objid::bigint END "
    "FROM pg_locks JOIN pg_database ON pg_database.oid = database "
    "WHERE locktype = 'advisory' AND datname = current_database() AND objsubid = 2 "
    "AND (classid = 'league'::regclass OR (classid = 66 AND objid = 'competition'::regclass))"
)
_TIMEOUTS = sa.text(
    "SELECT set_config(name, wanted, true) FROM pg_settings JOIN (VALUES "
    "('idle_in_transaction_session_timeout', :silence), ('transaction_timeout', '0')"
    ") AS timeouts (name, wanted) USING (name)"
)


def playing(db: Database, league_id: int) -> AbstractContextManager[None]:
    """For a block, have this league among those that are `being_played`."""
    return _file_lock(db, league_id) if db.is_sqlite else _advisory_lock(db, league_id)


def being_played(db: Database) -> frozenset[int]:
    """The ids of the leagues that a live process is playing, with `COMPETITION` if it is hosted."""
    if db.is_sqlite:
        return frozenset(league for league, file in _files(db) if _is_locked(file))
    with db.reading() as session:
        return frozenset(session.connection().scalars(_HELD))


def end_when_silent(connection: sa.Connection, seconds: int) -> None:
    """Have PostgreSQL end this transaction after so long a silence, and not otherwise."""
    connection.execute(_TIMEOUTS, {"silence": f"{seconds}s"})


def _prefix(db: Database) -> str:
    return f"{os.path.realpath(db.label)}-playing-"


def _files(db: Database) -> Iterator[tuple[int, Path]]:
    prefix = Path(_prefix(db))
    for file in prefix.parent.glob(f"{glob.escape(prefix.name)}*"):
        league = file.name.removeprefix(prefix.name).partition("-")[0]
        if league.isdecimal():
            yield int(league), file


@contextmanager
def _file_lock(db: Database, league_id: int) -> Iterator[None]:
    """The file is an empty database: SQLite's locks can be tested without taking them."""
    file = Path(f"{_prefix(db)}{league_id}-{secrets.token_hex(4)}")
    with ExitStack() as stack:
        with suppress(OSError, sqlite3.Error):
            for league, left in list(_files(db)):
                if league == league_id and not _is_locked(left):
                    _remove(left)
            stack.callback(_remove, file)
            lock = stack.enter_context(closing(sqlite3.connect(file, isolation_level=None)))
            lock.execute("PRAGMA journal_mode=MEMORY")
            lock.execute("BEGIN EXCLUSIVE")
            shutil.copymode(db.label, file)
        yield


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


def _is_locked(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{file_uri(file)}?mode=ro", uri=True, timeout=0)) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


@contextmanager
def _advisory_lock(db: Database, league_id: int) -> Iterator[None]:
    """It belongs to an open transaction, because behind a pooler a session is nobody's own."""
    done = threading.Event()

    def keep() -> None:
        while not done.is_set():
            with suppress(InputError, sa.exc.SQLAlchemyError), db.writing() as session:
                connection = session.connection()
                end_when_silent(connection, SILENCE_SECONDS)
                connection.execute(_TAKE, {"league": league_id})
                while not done.wait(HEARTBEAT_SECONDS):
                    connection.execute(sa.text("SELECT 1"))
            done.wait(HEARTBEAT_SECONDS)

    thread = threading.Thread(target=keep, name="league lock", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        # A database that is out of reach must not hold up the command's end.
        thread.join(HEARTBEAT_SECONDS)
