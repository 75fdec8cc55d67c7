"""Puts a database's failures into words, each with its fix."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError

from upcard_server.errors import InputError

BUSY_SECONDS = 60
NOT_OURS = "this is not an Upcard database. Choose another file with --db."

_ADVICE = {
    "not a database": NOT_OURS,
    "malformed": "the file is damaged. Restore it from a copy, or choose another with --db.",
    "readonly": "the database is read-only. Make it and its folder writable, or use another --db.",
    "unable to open": "the file cannot be opened. Check that its folder is there and writable.",
    "full": "the disk is full. What was stored is safe: make room, then run `upcard resume`.",
    "disk i/o": "the disk is full or failing. What was stored is safe: run `upcard resume` later.",
    "locked": f"another program has kept it locked for {BUSY_SECONDS} s. Close that, and retry.",
}
_POSTGRES_ADVICE = {
    "authentication failed": "the server refused the user or the password. Correct them in --db.",
    "no password supplied": "the server wants a password. Put it in --db, or in PGPASSWORD.",
    "pg_hba.conf": "the server does not admit this machine. Add it to the server's pg_hba.conf.",
    "does not exist": "the server has no such database or user. Make it with createdb, or "
    "createuser.",
}
_OUTAGE_STATES = ("08", "57P", "53300", "40P01")
"""SQLSTATEs: a broken connection, a server going down or coming up, no connection to spare, and a
deadlock, which also passes."""


class DatabaseFailure(InputError):
    """The database cannot be used. The message names it, and so is not for strangers."""


class DatabaseUnavailable(DatabaseFailure):
    """The server cannot be reached just now. A write that this cut off may have been committed."""


@contextmanager
def explained(label: str, is_sqlite: bool) -> Iterator[None]:
    """Turn the errors of the database with this label into `DatabaseFailure`."""
    try:
        yield
    except IntegrityError:
        raise
    except (DBAPIError, sqlite3.Error) as error:
        words = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        if isinstance(error, DBAPIError) and not is_sqlite:
            raise _postgres_error(label, error, words) from None
        advice = next((fix for key, fix in _ADVICE.items() if key in words.lower()), words)
        raise DatabaseFailure(f"{label}: {advice}") from None


def _postgres_error(label: str, error: DBAPIError, words: str) -> DatabaseFailure:
    state = getattr(error.orig, "sqlstate", None)
    if state is None:
        # A refusal to connect comes with no code.
        for key, fix in _POSTGRES_ADVICE.items():
            if key in words:
                return DatabaseFailure(f"{label}: {fix}")
    lost = state.startswith(_OUTAGE_STATES) if state else isinstance(error, OperationalError)
    if lost or error.connection_invalidated:
        return DatabaseUnavailable(
            f"{label}: the server cannot be reached ({words.rpartition('failed: ')[2]}). "
            "Check the address, and that PostgreSQL is running."
        )
    return DatabaseFailure(f"{label}: {words}")
