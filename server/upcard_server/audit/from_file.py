"""Reads a league's claims from an export, which anybody may have written."""

from __future__ import annotations

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from upcard_server.audit.claims import (
    FORMAT,
    MAX_HEADER,
    VERSION,
    Claims,
    Damaged,
    Found,
    Header,
    MatchClaim,
    MatchLimits,
    validated,
)
from upcard_server.errors import InputError
from upcard_server.text_files import stream_as_text

MAX_BLANK_LINES = 100
"""In a row."""
SPARE_HEADER = 16_000_000
"""A header may have this many characters, and four more for each byte of its file."""

_BROKEN = (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError)


@contextmanager
def file_claims(path: Path) -> Iterator[Claims]:
    """What the file says. Raises `InputError` unless it is an export that this release knows."""
    with path.open("rb") as raw:
        size = path.stat().st_size
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        try:
            lines = _Lines(stream_as_text(stream))
            first = _parse(lines.read(min(SPARE_HEADER + 4 * size, MAX_HEADER)))
        except (Damaged, *_BROKEN) as error:
            raise _no_export(path, str(error)) from None
        header = _header(path, first)
        yield Claims(header, _matches(lines, header.id, header.match_limits), file_size=size)


class _Lines:
    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self.number = 0

    def read(self, limit: int) -> str:
        """The next line that is not blank, or "" at the end."""
        for _ in range(MAX_BLANK_LINES + 1):
            self.number += 1
            try:
                line = self._text.readline(limit + 1)
            except _BROKEN:
                raise Damaged("the file is cut short or corrupt") from None
            if len(line) > limit:
                raise Damaged(f"a line has over {limit:,} characters")
            if not line.isspace():
                return line
            # Blanks draw on the line's allowance, or they could be made as long as one likes.
            limit -= len(line)
        raise Damaged(f"over {MAX_BLANK_LINES} lines in a row are blank")


def _parse(line: str) -> Any:
    try:
        return json.loads(line, object_pairs_hook=_object)
    except Damaged:
        raise
    except (ValueError, RecursionError):
        raise Damaged("it is not JSON Lines" if line else "it is empty") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        # Readers differ on which one counts, so one could be checked and the other shown.
        raise Damaged("a field is given twice")
    return fields


def _no_export(path: Path, why: str) -> InputError:
    return InputError(
        f"{path} is not a league's export: {why}. Make one with `upcard export`, "
        "or give a database with --db."
    )


def _header(path: Path, first: Any) -> Header:
    if not isinstance(first, dict) or first.get("format") != FORMAT:
        raise _no_export(path, "its first line is no header")
    version = first.get("version")
    if type(version) is not int or version < 1:
        raise _no_export(path, "its header has no version")
    if version > VERSION:
        raise InputError(f"{path} is from a newer release. Upgrade Upcard to verify it.")
    try:
        header = validated(Header, first)
    except Damaged as error:
        raise InputError(f"{path}: its header is unusable: {error}. Export it again.") from None
    if (game := header.unknown_game()) is not None:
        raise InputError(
            f"{path} has the game {game!r}, which may be from a newer release. "
            "Upgrade Upcard to verify it."
        )
    return header


def _matches(lines: _Lines, league: str, limits: MatchLimits) -> Iterator[Found]:
    own_id = re.compile(f"{league}-([1-9][0-9]{{0,11}})")
    try:
        while line := lines.read(limits.characters):
            if sum(map(line.count, ",[{")) > limits.marks:
                raise Damaged(f"a line has over {limits.marks:,} commas and brackets")
            label, number = f"line {lines.number}", None
            try:
                row = _parse(line)
                found = own_id.fullmatch(str(row.get("id"))) if isinstance(row, dict) else None
                if not found:
                    raise Damaged(f"it has no id of a match of {league}")
                label, number = found[0], int(found[1])
                yield Found(label, number, validated(MatchClaim, row))
            except Damaged as error:
                yield Found(label, number, error)
    except Damaged as error:
        yield Found(f"line {lines.number}", None, Damaged(f"{error}, so the rest was not read"))
