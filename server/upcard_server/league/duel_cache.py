"""A duel's report for many viewers, made again only when it has more matches."""

from __future__ import annotations

import threading
from weakref import WeakKeyDictionary

from upcard_server.league.duel import Duel
from upcard_server.league.duel_report import DuelReport, report
from upcard_server.store.database import Database
from upcard_server.store.leagues import LeagueSummary, plan_by_id

_Reports = dict[tuple[int, bool], tuple[int, DuelReport | None]]
_lock = threading.Lock()
_reports: WeakKeyDictionary[Database, _Reports] = WeakKeyDictionary()


def current_report(db: Database, summary: LeagueSummary, deals: bool) -> DuelReport | None:
    """None until its first pair is complete. `deals` asks for the worst deals too."""
    key = summary.league.id, deals
    with _lock:
        reports = _reports.setdefault(db, {})
    played, found = reports.get(key, (0, None))
    if played != summary.played:
        duel = Duel(db, plan_by_id(db, summary.league.id))
        duel.count_pairs()
        found = report(db, duel, deals) if duel.test.pairs else None
        reports[key] = summary.played, found
    return found
