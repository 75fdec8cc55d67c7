"""Reads CSV files as people and spreadsheets save them, and says exactly what is wrong."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from pathlib import Path

from upcard_server.errors import InputError
from upcard_server.text_files import as_text, read_bytes

MAX_TITLE_LINES = 100
"""The header must be among this many lines."""
MAX_LINE = 100_000
_SEPARATORS = ",;\t|"

Columns = Mapping[str, Collection[str]]
"""The wanted columns, each with its other accepted headings. Other columns are ignored."""


class CsvFile:
    """A file, or stdin for "-". A heading may be in any case, with any spaces and punctuation."""

    def __init__(self, path: str, max_bytes: int, encoding: str | None = None) -> None:
        self.label = "stdin" if path == "-" else path
        data = read_bytes(None if path == "-" else Path(path), self.label, max_bytes, "Split it.")
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
            raise self.error("this is a workbook or an archive. Save or unpack it as CSV.")
        self._text = as_text(data, self.label, encoding)

    def error(self, message: str, line: int | None = None) -> InputError:
        """An error about this file."""
        return InputError(f"{self.label}{f', line {line}' if line else ''}: {message}")

    def has(self, columns: Columns) -> bool:
        """Whether the file has these columns, for a caller that knows several layouts."""
        try:
            self._find_header(self._lines(), columns)
        except InputError:
            return False
        return True

    def rows(self, columns: Columns) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number, and its cells in the order of the columns, not yet stripped."""
        lines = self._lines()
        start, separator, header = self._find_header(lines, columns)
        places = self._places(columns, header, start)
        width = max(n for n, heading in enumerate(header, 1) if heading.strip())
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        following = start + 1
        try:
            for row in reader:
                line, following = following, start + reader.line_num + 1
                # Files that were joined end to end repeat their header.
                if not "".join(row).strip() or row == header:
                    continue
                if len(row) < width:
                    row += [""] * (width - len(row))
                elif len(row) > width and "".join(row[width:]).strip():
                    raise self.error(
                        f"{separator.join(row)[:80]!r} has more cells than the header. "
                        f"Put double quotes around a value that has {separator!r} in it.",
                        line,
                    )
                yield line, [row[place] for place in places]
        except csv.Error as error:
            fix = 'Close each quoted value, and write a quote inside it as "".'
            raise self.error(f"not valid CSV ({error}). {fix}", following) from None

    def _lines(self) -> Iterator[str]:
        self._text.seek(0)
        for number, line in enumerate(iter(lambda: self._text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                fix = "Write one row a line."
                raise self.error(f"over the limit of {MAX_LINE:,} characters. {fix}", number)
            # Old DOS programs end a file with Ctrl-Z, and a table copied from a chat has fences.
            yield "\n" if line.rstrip() == "```" else line.strip("\ufeff\x1a")

    def _find_header(self, lines: Iterator[str], columns: Columns) -> tuple[int, str, list[str]]:
        """Its line, separator and cells. The separator is the one that brings out the headings."""
        missing, nearest = list(columns), None
        for number, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                absent = [name for name in columns if not _matching(name, columns[name], cells)]
                if not absent:
                    return number, separator, cells
                if len(absent) < len(missing):
                    missing, nearest = absent, number
        problem = f'the header has no column "{missing[0]}"' if nearest else "there is no header"
        raise self.error(f"{problem}. Start with the line {','.join(columns)}", nearest)

    def _places(self, columns: Columns, header: list[str], line: int) -> list[int]:
        places = []
        for name in columns:
            place, *more = _matching(name, columns[name], header)
            if more:
                both = f"{header[place][:40]!r} and {header[more[0]][:40]!r}"
                raise self.error(f'{both} could both be "{name}". Rename one.', line)
            places.append(place)
        return places


def _matching(name: str, others: Collection[str], header: list[str]) -> list[int]:
    """The cells with the column's own heading, or failing that with one of its others."""
    keys, other_keys = list(map(_key, header)), set(map(_key, others))
    own = [place for place, key in enumerate(keys) if key == _key(name)]
    return own or [place for place, key in enumerate(keys) if key in other_keys]


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
