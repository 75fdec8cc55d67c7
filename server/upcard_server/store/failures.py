"""Puts a database's failures into words, each with its fix."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError

from upcard_server.errors import InputError

BUSY_SECONDS = 60
NOT_OURS = "this is not an Upcard database. Choose another file with --db."
UNICODE_FIX = (
    "Make a database with `createdb -E UTF8 -T template0 --locale=C NAME`, "
    "and move any results there with pg_dump."
)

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
    r"pg_hba\.conf": "the server does not admit this machine. Add it to the server's pg_hba.conf.",
    "invalid sslmode value": "there is no such sslmode. Choose from: disable, allow, prefer, "
    "require, verify-ca, verify-full.",
    r'invalid "?\w+"? value|invalid port number|bad value for|could not match \d+': "{}. "
    "Correct that option in --db.",
    "definition of service|channel binding required": "{}. Correct that option in --db.",
    "server does not support SSL": "the server has no TLS, which sslmode asks for. Set ssl = on "
    "there, or lower sslmode in --db.",
    "root certificate file|certificate verify failed": "the server's certificate cannot be "
    "verified. Give its authority's with sslrootcert=FILE in --db.",
    "does not match host name": "{}. Give --db the host that the certificate names.",
    "private key file|certificate file": "{}. Check sslcert, sslkey and sslpassword in --db.",
    "permission denied for database": "the user may not connect. As the database's owner, run: "
    "GRANT CONNECT ON DATABASE name TO user_name",
    "(database|role) .* does not exist": "the server has no such database or user. Make it with "
    "createdb, or createuser.",
    "no such (database|user)": "PgBouncer has no such database or user. Add it to pgbouncer.ini, "
    "or to its auth_file.",
    "unsupported startup parameter": "{}. PgBouncer does not pass it on: take it out of --db.",
    "statement pooling mode": "PgBouncer allows no transactions. Set pool_mode = transaction.",
}
"""By libpq's or PgBouncer's words, since a refusal to connect has no code. {} stands for them."""
_STATE_ADVICE = {
    "42501": "{}. Connect as the owner of Upcard's tables. For a new database, have its owner "
    "run: GRANT ALL ON SCHEMA public TO user_name",
    "3F000": "the user has no schema to make tables in. As the database's owner, run: "
    "GRANT ALL ON SCHEMA public TO user_name",
    "42P07": "{}, and is not Upcard's. Give Upcard a database of its own.",
    "22P05": f"the database's encoding cannot hold a name or a log. {UNICODE_FIX}",
    "25006": "the server is read-only. Give --db the primary, or with several hosts add "
    "target_session_attrs=read-write.",
    "53100": "the server's disk is full. What was stored is safe: make room, then run "
    "`upcard resume`.",
}
"""By SQLSTATE."""
_POOLER_STATE = "08P01"
"""PgBouncer gives this code to all its errors."""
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
    cause = re.sub(r"^.*(failed|is bad): (FATAL: +|ERROR: +)?", "", words)
    fix = _STATE_ADVICE.get(state or "")
    if state in (None, _POOLER_STATE):
        # With several hosts, each has a line.
        said = str(error.orig)
        fix = next((fix for key, fix in _POSTGRES_ADVICE.items() if re.search(key, said)), None)
    if fix:
        return DatabaseFailure(f"{label}: {fix.format(cause)}")
    lost = state.startswith(_OUTAGE_STATES) if state else isinstance(error, OperationalError)
    if lost or error.connection_invalidated:
        return DatabaseUnavailable(
            f"{label}: the server cannot be reached ({cause}). "
            "Check the address, and that PostgreSQL is running."
        )
    return DatabaseFailure(f"{label}: {words}")
