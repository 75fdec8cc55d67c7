"""Keeps the rating that a version has as it leaves the ladder."""

from __future__ import annotations

import time
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor

from upcard_server.results.cache import QUICK_MATCHES, REST
from upcard_server.results.standings import ratings_of
from upcard_server.store import leagues
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan


class LastRatings:
    """For one thread. On a large ladder another does the fit, for all who left since the last."""

    def __init__(self, db: Database, plan: Plan) -> None:
        self._db, self._league_id = db, plan.league.id
        self._due: set[int] = set()
        if plan.size > QUICK_MATCHES:
            # A restart may have come between their leaving and their fit.
            self._due = {e.position for e in plan.entries if e.excluded and e.last_ratings is None}
        self._fit: Future[None] | None = None
        self._rest_until = 0.0

    def keep(self, leaving: Collection[int], scheduled: int) -> None:
        """Call it often, with any positions that are leaving a ladder of so many matches."""
        self._due.update(leaving)
        if scheduled <= QUICK_MATCHES:
            self.finish()
        elif (self._fit is None or self._fit.done()) and time.monotonic() >= self._rest_until:
            self._join()
            if self._due:
                thread = ThreadPoolExecutor(1, "last-ratings")
                self._fit, self._due = thread.submit(self._store, self._due), set()
                thread.shutdown(wait=False)

    def finish(self) -> None:
        """Return once every rating is stored."""
        self._join()
        if self._due:
            self._store(self._due)
            self._due = set()

    def _join(self) -> None:
        fit, self._fit = self._fit, None
        if fit:
            fit.result()

    def _store(self, positions: set[int]) -> None:
        start = time.monotonic()
        ratings = ratings_of(self._db, self._league_id, positions)
        leagues.keep_last_ratings(self._db, self._league_id, ratings)
        self._rest_until = time.monotonic() + REST * (time.monotonic() - start)
