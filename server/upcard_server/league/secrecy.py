"""Decides whether a league's cards may be shown to the public."""

from __future__ import annotations

from sqlmodel import col, select

from upcard_server.store.database import Database
from upcard_server.store.tables import League


def is_revealed(db: Database, league: League) -> bool:
    """Whether no bot may still have to play its decks, here or in a league with the same seed.

    Until then its secret, decks, moves, logs and forfeit details are all withheld.
    """
    open_ones = select(League.id).where(
        League.secret_hash == league.secret_hash, col(League.finished_at).is_(None)
    )
    with db.reading() as session:
        return session.exec(open_ones.limit(1)).first() is None
