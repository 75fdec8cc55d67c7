"""Standings for many viewers at once: they share one fit, and need not wait for a slow one."""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from weakref import WeakKeyDictionary

from upcard_server.errors import InputError
from upcard_server.results.standings import Standings, standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import (
    Plan,
    anchor_of,
    excluded_positions,
    list_leagues,
    plan_by_id,
    played,
)
from upcard_server.store.models import Anchor

KEPT_LEAGUES = 16
WARMED_LEAGUES = 3
PATIENCE = 0.1
"""How many seconds a viewer waits for a new fit before making do with the last."""
REST = 4
"""After a slow fit, the next waits this many times as long, which leaves the cores to the bots."""
QUICK_MATCHES = 50_000
"""A league with more takes so long to fit that nobody is made to wait for each change."""


class _LeagueCache:
    """One league's latest standings, and the fit that will replace them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: Standings | None = None
        self._fit: Future[Standings] | None = None
        self._rest_until = 0.0

    def read(
        self, db: Database, plan: Plan, count: int, excluded: frozenset[int], anchor: Anchor | None
    ) -> Standings:
        with self._lock:
            last = self._latest
            same = last and not _is_other_field(last, plan, excluded, anchor)
            if last and same and last.played >= count:
                return last
            if last and not same and not _may_lag(last, plan, excluded, anchor):
                last = None
            if plan.league.finished_at:
                # A final result is never shown stale.
                last = None
            if last and (self._fit or time.monotonic() < self._rest_until):
                return last
            joined = self._fit is not None
            if self._fit is None:
                self._fit = Future()
                threading.Thread(target=self._refit, args=(db, plan, self._fit)).start()
            fit = self._fit
        if last and not wait([fit], PATIENCE).done:
            return last
        fitted = fit.result()
        # A fit that began before this call may have missed what the caller has seen.
        return self.read(db, plan, count, excluded, anchor) if joined else fitted

    def _refit(self, db: Database, plan: Plan, fit: Future[Standings]) -> None:
        start = time.monotonic()
        try:
            fitted = standings(db, plan)
        except Exception as error:
            with self._lock:
                self._latest = self._fit = None
            fit.set_exception(error)
            return
        cost = time.monotonic() - start
        with self._lock:
            self._latest, self._fit = fitted, None
            self._rest_until = time.monotonic() + REST * cost if cost > PATIENCE else 0
        fit.set_result(fitted)


def _is_other_field(
    last: Standings, plan: Plan, excluded: frozenset[int], anchor: Anchor | None
) -> bool:
    renamed = last.names[: len(plan.entries)] != plan.names
    return renamed or (last.excluded, last.anchor) != (excluded, anchor)


def _may_lag(last: Standings, plan: Plan, excluded: frozenset[int], anchor: Anchor | None) -> bool:
    """Whether it is a large ladder that only has new bots and versions, as it may every second."""
    added, left = len(plan.entries) - len(last.names), excluded - last.excluded
    return (
        plan.league.options.competition == "ladder"
        and last.played > QUICK_MATCHES
        and (last.names, last.anchor) == (plan.names[: len(last.names)], anchor)
        and last.excluded <= excluded
        and len(left) <= added
    )


_lock = threading.Lock()
_caches: WeakKeyDictionary[Database, dict[int, _LeagueCache]] = WeakKeyDictionary()


def current_standings(db: Database, plan: Plan) -> Standings:
    """The standings, shared and not to be changed. A large running league's may lag a little."""
    with _lock:
        caches = _caches.setdefault(db, {})
        cache = caches[plan.league.id] = caches.pop(plan.league.id, _LeagueCache())
        if len(caches) > KEPT_LEAGUES:
            del caches[next(iter(caches))]
    with db.reading() as session:
        count = played(session, plan.league.id)
        excluded = excluded_positions(session, plan.league.id)
        anchor = anchor_of(session, plan.league.id)
    return cache.read(db, plan, count, excluded, anchor)


def warm_up(db: Database) -> None:
    """Fit the newest leagues if unfinished, so that their first viewer need not wait."""
    for summary in list_leagues(db)[-WARMED_LEAGUES:]:
        if summary.league.finished_at is None:
            # A damaged league must not keep the others from being shown.
            with suppress(InputError, ValueError):
                current_standings(db, plan_by_id(db, summary.league.id))
