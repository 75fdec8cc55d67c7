"""Prints rows as JSON, CSV or a table, and keeps other people's text inert."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from upcard_server.bots.process.system import shell_line, shell_program
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.locations import may_hold_password
from upcard_server.results.formats import to_json, values, write_csv
from upcard_server.text import printable

if TYPE_CHECKING:
    from upcard_server.results.formats import AnyRow

_SAMPLE = 1000
"""The rows that set a table's column widths. The rest are printed as they come."""


def console(stderr: bool = False) -> Console:
    """A console that takes nothing in a string for markup, and never wraps a line."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if made.legacy_windows and not sys.stdout.isatty():
        # Rich would move the cursor of stdout, so a bar on stderr would be drawn again and again.
        made.is_interactive = False
    return made


def echo(text: str = "", style: str | None = None, stderr: bool = False) -> None:
    """Print a line."""
    console(stderr).print(Text(printable(text), style=style or ""))


def log(words: str) -> None:
    """Print a line on stderr, unless the terminal has been closed."""
    with suppress(OSError):
        echo(words, stderr=True)


def while_read() -> AbstractContextManager[None]:
    """For a command that only lists: a reader who has had enough, as `head` has, is no error.

    Typer would make the status 1, which is that of a failed check.
    """
    return suppress(BrokenPipeError)


def print_data(rows: Iterable[AnyRow], columns: Collection[str], form: Format) -> None:
    """Print JSON or CSV, a row at a time."""
    if form is Format.JSON:
        separator = "[\n"
        for row in rows:
            sys.stdout.write(separator + to_json(row))
            separator = ",\n"
        sys.stdout.write("[]\n" if separator == "[\n" else "\n]\n")
    else:
        write_csv(sys.stdout, rows, columns)


def print_rows(rows: Iterable[AnyRow], columns: Collection[str], form: Format) -> None:
    """Print rows in any format. A table shows the start of a long text."""
    if form is Format.TABLE:
        texts = (["" if v is None else str(v) for v in values(row, columns)] for row in rows)
        print_table(columns, ([text.partition("\n")[0][:80] for text in row] for row in texts))
    else:
        print_data(rows, columns, form)


def print_table(columns: Collection[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. A heading that starts with ">" has its column set to the right."""
    cells = ([printable(str(value)) for value in row] for row in rows)
    sample, headings = list(islice(cells, _SAMPLE)), [name.lstrip(">") for name in columns]
    widths = [max(map(cell_len, column)) for column in zip(headings, *sample, strict=True)]

    def line(row: Sequence[str]) -> str:
        padded = []
        for name, width, cell in zip(columns, widths, row, strict=True):
            gap = " " * (width - cell_len(cell))
            padded.append(gap + cell if name.startswith(">") else cell + gap)
        return "  ".join(padded).rstrip()

    echo(line(headings), "dim")
    for row in chain(sample, cells):
        sys.stdout.write(line(row) + "\n")


def command(db: str, *words: str) -> str:
    """An `upcard` command to paste, for the same database."""
    elsewhere = [] if db == DEFAULT_DB else ["--db", "URL" if may_hold_password(db) else db]
    return shell_line(["upcard", *words, *elsewhere])


def python_command(script: Path) -> str:
    """A command to paste, in a Python that has the SDK. The one on the PATH may not."""
    found = shutil.which("python")
    same = found and Path(found).parent == Path(sys.executable).parent
    return f"{'python' if same else shell_program(sys.executable)} {shell_line([str(script)])}"
