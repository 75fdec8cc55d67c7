"""Tells cheaply whether leagues have changed, without reading their results."""

from __future__ import annotations

import sqlalchemy as sa
from sqlmodel import col

from upcard_server.store.database import Database
from upcard_server.store.models import Entry, League, Match, Stage


def fingerprint(db: Database, league_id: int | None = None) -> list[object]:
    """Differs once a league starts or ends, or this one (or else any) gets a bot or a match."""
    unfinished = sa.select(col(League.id)).where(col(League.finished_at).is_(None))
    excluded = sa.func.sum(sa.case((col(Entry.excluded), col(Entry.position) + 1), else_=0))
    leagues = sa.select(sa.func.count(), sa.func.count(col(League.finished_at)))
    leagues = leagues.add_columns(sa.func.max(col(League.finished_at)))
    entries = sa.select(sa.func.count(), excluded)
    if league_id is not None:
        unfinished = unfinished.where(col(League.id) == league_id)
        entries = entries.where(col(Entry.league_id) == league_id)
    stages = sa.select(sa.func.count()).where(col(Stage.league_id).in_(unfinished))
    matches = sa.select(sa.func.count()).where(col(Match.league_id).in_(unfinished))
    with db.reading() as session:
        run = session.connection().execute
        return [tuple(run(query).one()) for query in (leagues, entries, stages, matches)]
