"""Reads CSV files as people and spreadsheets save them, and says exactly what is wrong."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from upcard_server.errors import InputError
from upcard_server.text_files import TextFile

MAX_TITLE_LINES = 100
"""The header must be among this many lines."""
MAX_LINE = 100_000
_SEPARATORS = ",;\t|"

Columns = Mapping[str, Collection[str]]
"""The wanted columns, each with its other accepted headings. Other columns are ignored."""


class Header(NamedTuple):
    """A line, split at one separator. A heading may be in any case, with any punctuation."""

    line: int
    separator: str
    cells: list[str]

    def places(self, name: str, others: Collection[str] = ()) -> list[int]:
        """The cells with the column's own heading, or failing that with one of its others."""
        keys, own_key = list(map(_key, self.cells)), _key(name)
        other_keys = set(map(_key, others))
        own = [place for place, key in enumerate(keys) if key == own_key]
        return own or [place for place, key in enumerate(keys) if key in other_keys]

    @property
    def headings(self) -> list[str]:
        """The cells that are not blank."""
        return [cell.strip() for cell in self.cells if cell.strip()]


class CsvFile:
    """The table in a text file."""

    def __init__(self, file: TextFile) -> None:
        self._text, self.error, self.located = file.text, file.error, file.located

    def possible_headers(self) -> Iterator[Header]:
        """Each of the first lines, split at each separator."""
        for number, line in enumerate(islice(self._lines(), MAX_TITLE_LINES), 1):
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                yield Header(number, separator, cells)

    def header(self, columns: Columns) -> Header:
        """The first line with these columns. The separator is the one that brings them out."""
        missing, nearest = list(columns), None
        for header in self.possible_headers():
            absent = [name for name in columns if not header.places(name, columns[name])]
            if not absent:
                return header
            if len(absent) < len(missing):
                missing, nearest = absent, header.line
        problem = f'the header has no column "{missing[0]}"' if nearest else "there is no header"
        raise self.error(f"{problem}. Start with the line {','.join(columns)}", nearest)

    def has(self, columns: Columns) -> bool:
        """Whether the file has these columns, for a caller that knows several layouts."""
        try:
            self.header(columns)
        except InputError:
            return False
        return True

    def rows(self, columns: Columns) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number, and its cells in the order of the columns, not yet stripped."""
        header, places = self.header(columns), []
        for name in columns:
            place, *more = header.places(name, columns[name])
            if more:
                both = f"{header.cells[place][:40]!r} and {header.cells[more[0]][:40]!r}"
                raise self.error(f'{both} could both be "{name}". Rename one.', header.line)
            places.append(place)
        return self.rows_under(header, places)

    def rows_under(self, header: Header, places: Sequence[int]) -> Iterator[tuple[int, list[str]]]:
        """The same for the cells in these places."""
        start, separator, headings = header
        width = max(n for n, heading in enumerate(headings, 1) if heading.strip())
        lines = islice(self._lines(), start, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        following = start + 1
        try:
            for row in reader:
                line, following = following, start + reader.line_num + 1
                # Files that were joined end to end repeat their header.
                if not "".join(row).strip() or row == headings:
                    continue
                if len(row) > width and "".join(row[width:]).strip():
                    raise self.error(
                        f"{separator.join(row)[:80]!r} has more cells than the header. "
                        f"Put double quotes around a value that has {separator!r} in it.",
                        line,
                    )
                if len(row) < len(headings):
                    row += [""] * (len(headings) - len(row))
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


@lru_cache(maxsize=1024)
def _key(heading: str) -> str:
    # Decomposing drops accents with the punctuation. A heading such as "#" is its own key.
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading).casefold())
    return letters or heading.strip()
