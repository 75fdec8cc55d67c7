"""Writes rows as JSON and as CSV, in the same way for the terminal, the site and a report."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import IO, TYPE_CHECKING, Any

from upcard_server.text import csv_cell, printable

if TYPE_CHECKING:
    from pydantic import BaseModel

    AnyRow = BaseModel | Mapping[str, Any]

# Pydantic's own JSON has other spacing, escapes and numbers than the published files.
to_json = json.JSONEncoder(check_circular=False, default=vars).encode
to_compact_json = json.JSONEncoder(check_circular=False, default=vars, separators=(",", ":")).encode

_MISSING = {
    *("", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "1.#IND", "1.#QNAN"),
    *("NaN", "nan", "NULL", "null", "None"),
}
"""The default `na_values` of pandas's `read_csv`, less those that start like a formula."""


def values(row: AnyRow, columns: Iterable[str]) -> list[Any]:
    """The row's values in these columns."""
    fields = row if isinstance(row, Mapping) else vars(row)
    return [fields[column] for column in columns]


def write_csv(
    stream: IO[str], rows: Iterable[AnyRow], columns: Collection[str], *, no_gaps: bool = False
) -> None:
    """Write a row at a time, with nothing that a terminal or a spreadsheet would act on.

    With `no_gaps`, a text that pandas would take for a missing value gets an apostrophe too.
    """
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_csv_value(value, no_gaps) for value in values(row, columns)] for row in rows)


def to_csv(rows: Iterable[AnyRow], columns: Collection[str]) -> str:
    """The same, as text."""
    text = io.StringIO()
    write_csv(text, rows, columns)
    return text.getvalue()


def _csv_value(value: object, no_gaps: bool) -> object:
    if type(value) is int or value is None or (type(value) is float and math.isfinite(value)):
        return value
    if not isinstance(value, str):
        return to_json(value)
    # Names and moves come again and again.
    return (_short_text if len(value) < 100 else _text)(value, no_gaps)


def _text(text: str, no_gaps: bool) -> str:
    return "'" + text if no_gaps and text in _MISSING else csv_cell(printable(text))


_short_text = lru_cache(1024)(_text)
