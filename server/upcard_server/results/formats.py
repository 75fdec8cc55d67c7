"""Writes rows as JSON and as CSV, in the same way for the terminal, the site and a report."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Collection, Iterable, Mapping
from typing import IO, TYPE_CHECKING, Any

from upcard_server.text import csv_cell, printable

if TYPE_CHECKING:
    from pydantic import BaseModel

    AnyRow = BaseModel | Mapping[str, Any]

# Pydantic's own JSON has other spacing, escapes and numbers than the published files.
to_json = json.JSONEncoder(check_circular=False, default=vars).encode
to_compact_json = json.JSONEncoder(check_circular=False, default=vars, separators=(",", ":")).encode


def values(row: AnyRow, columns: Iterable[str]) -> list[Any]:
    """The row's values in these columns."""
    fields = row if isinstance(row, Mapping) else vars(row)
    return [fields[column] for column in columns]


def write_csv(stream: IO[str], rows: Iterable[AnyRow], columns: Collection[str]) -> None:
    """Write a row at a time, with nothing that a terminal or a spreadsheet would act on."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_csv_value, values(row, columns)) for row in rows)


def to_csv(rows: Iterable[AnyRow], columns: Collection[str]) -> str:
    """The same, as text."""
    text = io.StringIO()
    write_csv(text, rows, columns)
    return text.getvalue()


def _csv_value(value: object) -> object:
    if isinstance(value, str):
        return csv_cell(printable(value))
    return value if value is None else to_json(value)
