"""Writes a file that the user has named: whole or not at all, and never over a database."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from upcard_server.errors import InputError
from upcard_server.store.database import Database


@contextmanager
def saving(path: Path, db: Database, flag: str) -> Iterator[IO[bytes]]:
    """A stream that becomes the file once the block ends. `flag` is the option that named it."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a file. Give {flag} the name of one.")
    if _is_database(db, target):
        raise InputError(f"{path} is a database, and would be lost. Give {flag} another name.")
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
    if db.is_sqlite and str(target) in (own, f"{own}-wal", f"{own}-shm"):
        return True
    if not target.exists():
        return False
    with target.open("rb") as stream:
        return stream.read(15) == b"SQLite format 3"
