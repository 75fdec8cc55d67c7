"""Keeps the ratings of the ladder and the final anchored on a house bot that is in play."""

from __future__ import annotations

from sqlmodel import Session, col, select

from upcard_server.competition.names import name_key
from upcard_server.competition.settings import DEFAULT_ANCHOR, CompetitionSettings
from upcard_server.store.database import Database
from upcard_server.store.leagues import anchor_of, set_anchor
from upcard_server.store.models import Anchor, Competition, Entrant, Entry, Submission


def sync_anchor(db: Database, league_id: int) -> Anchor | None:
    """Move the league's anchor to where it now belongs, and give it."""
    with db.reading() as session:
        anchor = due_anchor(session, league_id)
        if anchor == anchor_of(session, league_id):
            return anchor
    with db.writing() as session:
        # The host may be disqualifying a house bot from another process.
        session.get(Competition, 1, with_for_update=True)
        anchor = due_anchor(session, league_id)
        set_anchor(session, league_id, anchor)
    return anchor


def due_anchor(session: Session, league_id: int) -> Anchor | None:
    """The house bot that the settings name, else greedy, else the first, of those in play."""
    row = session.get(Competition, 1)
    named = CompetitionSettings.model_validate(row.settings).anchor if row else None
    if named is None:
        return None
    query = (
        select(Entrant.key, Entry.position)
        .join(Submission, col(Submission.entrant_id) == Entrant.id)
        .join(Entry, col(Entry.submission_id) == Submission.id)
        .where(Entry.league_id == league_id, ~col(Entry.excluded), col(Entrant.house))
        .where(~col(Entrant.disqualified))
        .order_by(col(Entrant.id))
    )
    house = dict(session.exec(query).all())
    for wanted in named, DEFAULT_ANCHOR:
        if (key := name_key(wanted.bot)) in house:
            return Anchor(position=house[key], elo=wanted.elo)
    return next((Anchor(position=bot, elo=DEFAULT_ANCHOR.elo) for bot in house.values()), None)
