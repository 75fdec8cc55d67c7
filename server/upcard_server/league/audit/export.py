"""Writes a finished league as one JSON Lines file."""

from __future__ import annotations

import gzip
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from upcard_server.errors import InputError
from upcard_server.league.audit.claims import header_fields
from upcard_server.league.history import match_row
from upcard_server.league.standings import standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import read_matches


def export_lines(db: Database, plan: Plan) -> Iterator[bytes]:
    """The export's lines, each with its newline. An unfinished league is refused at the call."""
    if plan.league.finished_at is None:
        raise InputError(
            f"{plan.league.name} is not finished, and its secret would give away the cards to "
            f"come. Let it end, or run `upcard resume L{plan.league.id}`, then export it."
        )
    return _lines(db, plan)


def _lines(db: Database, plan: Plan) -> Iterator[bytes]:
    try:
        yield _line(header_fields(plan, standings(db, plan).rows()))
        for match in read_matches(db, plan.league.id):
            row = match_row(plan, match, deals=True)
            if row["forfeit"] and "competition" in plan.league.options:
                # It may quote an entrant's code or log, which only they may read.
                row["forfeit"]["detail"] = ""
            yield _line({"id": row["id"], "round": match.record.round} | row)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError):
        raise InputError(
            f"{plan.league.name} has damaged rows. `upcard verify L{plan.league.id}` names them."
        ) from None


def _line(row: object) -> bytes:
    return json.dumps(row, separators=(",", ":")).encode() + b"\n"


def write_export(db: Database, plan: Plan, stream: IO[bytes], compress: bool = False) -> int:
    """Write the export to a stream, which is left open. Returns the number of matches."""
    lines, written = export_lines(db, plan), 0
    # With no name and no time in it, the same league always packs to the same bytes.
    with gzip.GzipFile("", "wb", 6, stream, mtime=0) if compress else nullcontext(stream) as out:
        for line in lines:
            out.write(line)
            written += 1
    return written - 1


def save_export(db: Database, plan: Plan, path: Path) -> int:
    """Write the export to a file, whole or not at all. Returns the number of matches."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a file. Give --out a name such as league.jsonl.gz.")
    if _is_database(db, target):
        raise InputError(f"{path} is a database, and would be lost. Give --out another name.")
    draft = target.with_name(f".upcard-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as stream:
            written = write_export(db, plan, stream, path.name.lower().endswith(".gz"))
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Give --out another place."
        ) from None
    finally:
        if draft.exists():
            draft.unlink()
    return written


def _is_database(db: Database, target: Path) -> bool:
    # The open database is known by name: closing a second handle on it would drop SQLite's locks.
    own = os.path.realpath(db.label)
    if db.is_sqlite and str(target) in (own, f"{own}-wal", f"{own}-shm"):
        return True
    if not target.exists():
        return False
    with target.open("rb") as stream:
        return stream.read(15) == b"SQLite format 3"
