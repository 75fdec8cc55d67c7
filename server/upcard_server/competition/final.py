"""The final: a round robin on fresh decks, once the last submission has been checked."""

from __future__ import annotations

from collections.abc import Sequence

from upcard_server.bots.bot import Bot
from upcard_server.competition.state import locked, new_entries, new_league
from upcard_server.league.schedule import next_stage
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan


def schedule_final(db: Database, finalists: Sequence[Bot]) -> None:
    """Store the final, unless there is one. With fewer than two bots it has no matches."""
    with db.writing() as session:
        row, competition = locked(session)
        if row.final_id is not None:
            return
        league = new_league(competition.settings, "final")
        session.add(league)
        session.flush()
        row.final_id = league.id
        entries = new_entries(league, finalists)
        rounds = range(1, competition.settings.final_matches // 2 + 1)
        stage = next_stage(Plan(league, entries, []), range(len(entries)), rounds)
        session.add_all([*entries, stage] if stage.size else entries)
