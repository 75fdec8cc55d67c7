"""Writes a file that the user has named: whole or not at all, and never over a database."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from upcard_server.errors import InputError
from upcard_server.locations import is_sqlite_file
from upcard_server.store.database import Database


class FileKind(NamedTuple):
    """What a command writes, and so may replace unasked."""

    name: str
    """Such as "an export"."""
    flag: str
    """The option that names the file."""
    recognises: Callable[[Path], bool]


@contextmanager
def saving(path: Path, db: Database, kind: FileKind, *, force: bool) -> Iterator[IO[bytes]]:
    """A stream that becomes the file once the block ends. `force` replaces other kinds too."""
    target, flag = Path(os.path.realpath(path)), kind.flag
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a file. Give {flag} the name of one.")
    if _is_database(db, target):
        raise InputError(f"{path} is a database, and would be lost. Give {flag} another name.")
    if not force and target.exists() and target.stat().st_size and not kind.recognises(target):
        raise InputError(
            f"{path} is there already, and is not {kind.name}. "
            f"Give {flag} another name, or replace it with --force."
        )
    draft = target.with_name(f".upcard-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Give {flag} another place."
        ) from None
    finally:
        if draft.exists():
            draft.unlink()


def _is_database(db: Database, target: Path) -> bool:
    # The open database is known by name: closing a second handle on it would drop SQLite's locks.
    own = os.path.realpath(db.label)
    if db.is_sqlite and str(target) in (own, f"{own}-wal", f"{own}-shm", f"{own}-journal"):
        return True
    return is_sqlite_file(target)
