"""Writes a finished league as one JSON Lines file."""

from __future__ import annotations

import gzip
from collections.abc import Generator
from contextlib import nullcontext
from pathlib import Path

from upcard_server.audit.claims import NONSENSE, header_fields
from upcard_server.audit.from_file import file_claims
from upcard_server.errors import InputError
from upcard_server.results.formats import to_compact_json
from upcard_server.results.matches import match_detail
from upcard_server.results.standings import standings
from upcard_server.results.visibility import Audience, why_withheld
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import read_matches
from upcard_server.store.saving import FileKind, saving


def export_lines(db: Database, plan: Plan) -> Generator[bytes, None, None]:
    """The export's lines, each with its newline. One that is withheld is refused at the call."""
    if why := why_withheld(db, plan.league):
        raise InputError(f"an export has the secret, which would give away cards to come: {why}")
    return _lines(db, plan)


def _lines(db: Database, plan: Plan) -> Generator[bytes, None, None]:
    try:
        yield _line(header_fields(plan, standings(db, plan).rows()))
        for match in read_matches(db, plan.league.id):
            row = match_detail(plan, match, Audience.EXPORT)
            yield _line({"id": row.id, "round": match.record.round} | vars(row))
    except NONSENSE:
        raise InputError(
            f"{plan.league.name} has damaged rows. `upcard verify L{plan.league.id}` names them."
        ) from None


def _line(row: object) -> bytes:
    return to_compact_json(row).encode() + b"\n"


def save_export(db: Database, plan: Plan, path: Path, *, force: bool = False) -> int:
    """Write the export to a file, whole or not at all. Returns the number of matches."""
    lines, written = export_lines(db, plan), 0
    packed = path.name.lower().endswith(".gz")
    with (
        saving(path, db, FileKind("an export", "--out", _is_export), force=force) as file,
        # With no name and no time in it, the same league always packs to the same bytes.
        gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else nullcontext(file) as out,
    ):
        for line in lines:
            out.write(line)
            written += 1
    return written - 1


def _is_export(path: Path) -> bool:
    try:
        with file_claims(path):
            return True
    except InputError:
        return False
