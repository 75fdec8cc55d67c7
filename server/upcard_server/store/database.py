"""Opens a database, brings it up to date, and hands out transactions."""

from __future__ import annotations

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import (
    ArgumentError,
    DBAPIError,
    NoSuchModuleError,
)
from sqlmodel import Session

from upcard_server.errors import InputError
from upcard_server.locations import is_path
from upcard_server.store.failures import BUSY_SECONDS, NOT_OURS, UNICODE_FIX, explained

REVISION = "0011"
"""The newest migration. Checking it by hand spares most commands the import of Alembic."""
MIGRATIONS = Path(__file__).with_name("migrations")

_POSTGRES_DEFAULTS = {
    # Without these, a machine that vanishes holds its callers for a quarter of an hour.
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
}
_POSTGRES_FIXED = {
    "client_encoding": "utf8",
    # Behind a pooler, the next transaction may be on a connection that lacks the statement.
    "prepare_threshold": None,
}


class NoDatabase(InputError):
    """There is no file at that path."""


class Database:
    """A database at the newest schema."""

    def __init__(self, location: str, create: bool = False) -> None:
        url = _sqlite_url(location)
        self.is_sqlite = url is not None
        self._options: dict[str, str | None] = {}
        if url is None:
            self.label, self._options = _postgres_options(location)
            self._engine = _postgres_engine(self._options)
        else:
            self.label = url.database or ""
            self._engine = _sqlite_engine(url, create)
        try:
            with self.reading() as session:
                found = self._revision(session.connection())
                if not self.is_sqlite and (create or not found):
                    self._require_unicode(session.connection())
            if found != REVISION:
                self._migrate()
        except InputError:
            self._engine.dispose()
            raise

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """A session that sees one moment of the database, and never holds up a writer."""
        with (
            explained(self.label, self.is_sqlite),
            Session(self._engine, expire_on_commit=False) as session,
        ):
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN")
            else:
                session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """A session that is committed whole, or not at all."""
        with (
            explained(self.label, self.is_sqlite),
            Session(self._engine, expire_on_commit=False) as session,
        ):
            if self.is_sqlite:
                # A transaction that reads first and writes later fails at once if others write.
                _take_turn(session.connection(), "BEGIN IMMEDIATE")
            yield session
            session.commit()

    def driver_options(self) -> dict[str, str | None]:
        """What psycopg needs to connect to this database by itself."""
        return dict(self._options)

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *error: object) -> None:
        self._engine.dispose()

    def _revision(self, connection: sa.Connection) -> str | None:
        tables = sa.inspect(connection).get_table_names()
        if "upcard_version" not in tables:
            if tables and self.is_sqlite:
                raise InputError(f"{self.label}: {NOT_OURS}")
            return None
        found: str | None = connection.scalar(sa.text("SELECT version_num FROM upcard_version"))
        if found and found > REVISION:
            raise InputError(f"{self.label} is from a newer release. Upgrade Upcard to open it.")
        return found

    def _require_unicode(self, connection: sa.Connection) -> None:
        """Or a bot could stop all play by printing a character that cannot be stored."""
        encoding = connection.scalar(sa.text("SHOW server_encoding"))
        # SQL_ASCII stores whatever bytes it is given.
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise InputError(
                f"{self.label}: its encoding, {encoding}, cannot hold every name and log. "
                f"{UNICODE_FIX}"
            )

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        with explained(self.label, self.is_sqlite), self._engine.connect() as connection:
            if self.is_sqlite:
                _take_turn(connection, "PRAGMA journal_mode=WAL")
                # Altering a table copies it, and dropping the original must not cascade.
                connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
                _take_turn(connection, "BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql("SELECT pg_advisory_xact_lock(66)")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
            connection.commit()
        self._engine.dispose()


def require_postgres(location: str) -> None:
    """Refuse a database that other machines cannot share."""
    if url := _sqlite_url(location):
        raise InputError(
            f"{url.database} is a SQLite file, which workers cannot share. Give "
            "--db postgresql://USER@HOST/NAME, or stay on one machine, which needs no worker."
        )


def has_model(name: str | None, kind: str, _parents: object) -> bool:
    """Alembic's filter, without which it would propose to drop the queue's tables."""
    return kind != "table" or not (name or "").startswith(("procrastinate_", "queue_"))


def file_uri(path: Path) -> str:
    """SQLite takes no host in a URI, so that of a network share goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.resolve().as_uri())


def _sqlite_url(location: str) -> sa.URL | None:
    """None if the location is not SQLite's."""
    if is_path(location):
        return sa.URL.create("sqlite", database=str(Path(location).expanduser()))
    if not location.startswith(("sqlite:", "sqlite+")):
        return None
    with suppress(ArgumentError, ValueError):
        url = sa.make_url(location)
        if url.database not in (None, "", ":memory:") and not (url.host or url.username):
            return url
    raise InputError("--db takes a file's path, or a sqlite:/// or postgresql:// URL.")


def _sqlite_engine(url: sa.URL, create: bool) -> sa.Engine:
    path = Path(url.database or "")
    if not create and not path.exists():
        raise NoDatabase(
            f"{url.database}: no such database. Run `upcard league` first, or give --db."
        )
    if _is_frozen(path):
        url = url.set(database=file_uri(path), query={"uri": "true", "immutable": "1"})
    try:
        engine = sa.create_engine(url)
    except (ImportError, NoSuchModuleError) as error:
        raise InputError(f"{path}: no driver for this database ({error}).") from None
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _postgres_options(location: str) -> tuple[str, dict[str, str | None]]:
    """The database's label, and psycopg's arguments for it."""
    if os.path.isfile(location):  # noqa: PTH113 (never raises)
        raise InputError(
            "--db is a PostgreSQL address, but a file here has that name too, and may hold "
            "results. Rename the file, then give --db its new name or the address."
        )
    try:
        # psycopg is slow to import, and SQLite's users never need it.
        from upcard_server.store.conninfo import address, connection_options
    except ImportError as error:
        raise InputError(f"--db: no driver for PostgreSQL ({error}).") from None
    given = connection_options(location)
    return address(given), {**_POSTGRES_DEFAULTS, **given, **_POSTGRES_FIXED}


def _postgres_engine(options: dict[str, str | None]) -> sa.Engine:
    engine = sa.create_engine("postgresql+psycopg://", connect_args=options, pool_pre_ping=True)
    sa.event.listen(engine, "connect", _configure_postgres)
    return engine


def _configure_postgres(connection: Any, _record: Any) -> None:
    from psycopg.types.string import StrDumperUnknown

    class Text(StrDumperUnknown):
        """PostgreSQL's text cannot hold NUL, which any bot can print."""

        def dump(self, obj: str) -> Any:
            return super().dump(obj.replace("\0", "\N{REPLACEMENT CHARACTER}"))

    connection.adapters.register_dumper(str, Text)
    connection.execute("SET TIME ZONE 'UTC'")
    connection.commit()


def _is_frozen(path: Path) -> bool:
    """Whether the file is read-only, and whole without a write-ahead log.

    SQLite must be told so, or it would need to make files beside it even to read it.
    """
    path = Path(os.path.realpath(path))
    writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    return path.is_file() and not writable and not Path(f"{path}-wal").exists()


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    # Transactions are begun by hand, in `reading` and `writing`.
    connection.isolation_level = None
    connection.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA synchronous=FULL")


def _take_turn(connection: sa.Connection, statement: str) -> None:
    """Run a statement that needs the write lock.

    SQLite's own wait is deaf to Ctrl-C, and a change of journal does not wait at all.
    """
    deadline = time.monotonic() + BUSY_SECONDS
    connection.exec_driver_sql("PRAGMA busy_timeout=100")
    try:
        while True:
            try:
                connection.exec_driver_sql(statement)
                return
            except DBAPIError as error:
                if "locked" not in str(error.orig) or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")
