"""Keeps the names in the ladder and the final those of their entrants."""

from __future__ import annotations

import sqlalchemy as sa
from sqlmodel import Session, col, select

from upcard_server.store.models import Competition, Entrant, Entry, League, Rating, Submission


def sync_names(session: Session) -> set[int]:
    """Rename the entries whose entrants have been. Gives their leagues, whose ratings are dropped.

    Bots with equal ratings are stored in the order of their names, so those must be fitted again.
    """
    # A rename that is under way in another process holds this lock.
    session.get(Competition, 1, with_for_update=True)
    query = (
        select(Entry, Entrant.name, Submission.number)
        .join(Submission, col(Submission.id) == Entry.submission_id)
        .join(Entrant, col(Entrant.id) == Submission.entrant_id)
        .where(col(Entrant.original_name).is_not(None) | col(Entrant.removed))
        .order_by(col(Entry.league_id))
    )
    changed = set()
    for entry, name, number in session.exec(query).all():
        suffix = f" #{number}" if entry.name.endswith(f" #{number}") else ""
        if entry.name != name + suffix:
            session.get_one(League, entry.league_id, with_for_update=True)
            entry.name = name + suffix
            changed.add(entry.league_id)
    session.connection().execute(sa.delete(Rating).where(col(Rating.league_id).in_(changed)))
    return changed
