"""The final: a round robin on decks of its own, once the last submission has been checked."""

from __future__ import annotations

from collections.abc import Mapping

from upcard_server.bots.bot import Bot
from upcard_server.competition import submissions
from upcard_server.competition.anchor import due_anchor
from upcard_server.competition.entry_names import sync_names
from upcard_server.competition.ladder import Ranked
from upcard_server.competition.places import within_cut
from upcard_server.competition.state import (
    CompetitionState,
    locked,
    new_entries,
    new_league,
    new_stage,
)
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, set_anchor


def finalists(db: Database, competition: CompetitionState, ranked: list[Ranked]) -> dict[int, Bot]:
    """The house bots, and the entrants who make the cut or tie at it, by their submissions' ids."""
    field = {sent.id: (entrant, sent) for entrant, sent in submissions.in_play(db)}
    entered = {sent for sent, (entrant, _) in field.items() if not entrant.house}
    people = {sent: elo for entry, elo in ranked if (sent := entry.submission_id or 0) in entered}
    cut = people.keys() - within_cut(people, competition.settings.final_cut)
    return {
        sent.id: submissions.bot_of(db, competition, sent.bundle, entrant.name)
        for entrant, sent in field.values()
        if sent.id not in cut
    }


def schedule_final(db: Database, field: Mapping[int, Bot]) -> None:
    """Store the final, unless there is one. With fewer than two bots it has no matches."""
    with db.writing() as session:
        row, competition = locked(session)
        if row.final_id is not None:
            return
        league = new_league(competition.settings, "final")
        session.add(league)
        session.flush()
        row.final_id = league.id
        entries = new_entries(league, field)
        rounds = range(1, competition.settings.final_matches // 2 + 1)
        stage = new_stage(Plan(league, entries, []), range(len(entries)), rounds)
        session.add_all([*entries, stage] if stage.size else entries)
        session.flush()
        # The host may have renamed a finalist since the field was chosen.
        sync_names(session)
        set_anchor(session, league.id, due_anchor(session, league.id))
