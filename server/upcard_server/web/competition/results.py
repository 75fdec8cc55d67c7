"""The results for many readers, and as a CSV file."""

from __future__ import annotations

import csv
import io
import json
import threading
import time
from collections.abc import Sequence
from typing import Any

from fastapi.responses import Response

from upcard_server.competition.results import result_rows
from upcard_server.competition.state import Phase
from upcard_server.results.cache import PATIENCE, REST
from upcard_server.store.database import Database
from upcard_server.text import csv_cell, printable


class PublicResults:
    """Shares a slow fit for a while, so that strangers cannot take the cores from the bots."""

    def __init__(self, db: Database) -> None:
        self._db, self._lock = db, threading.Lock()
        self._rows: list[dict[str, Any]] = []
        self._phase: Phase | None = None
        self._until = 0.0

    def rows(self, phase: Phase) -> list[dict[str, Any]]:
        """The rows, which are never from an earlier phase."""
        with self._lock:
            start = time.monotonic()
            if phase != self._phase or start >= self._until:
                self._rows, self._phase = result_rows(self._db, for_host=False), phase
                cost = time.monotonic() - start
                self._until = time.monotonic() + REST * cost if cost > PATIENCE else 0
            return self._rows


def as_csv(rows: list[dict[str, Any]], columns: Sequence[str]) -> Response:
    """A download, with the BOM that makes a spreadsheet read names as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)
    headers = {"Content-Disposition": 'attachment; filename="results.csv"'}
    return Response(text.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return csv_cell(printable(value))
    return json.dumps(value) if isinstance(value, bool) else value
