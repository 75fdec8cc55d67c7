"""The one thing that a visitor should do next."""

from __future__ import annotations

from typing import Literal

from upcard_server.competition import overview, submissions
from upcard_server.competition.entrants import Caller
from upcard_server.competition.leaderboard import Leaderboard
from upcard_server.competition.state import CompetitionState
from upcard_server.store.database import Database

Step = Literal[
    "join",
    "sign in",
    "watch",
    "invite",
    "oversee",
    "publish",
    "disqualified",
    "prepare",
    "first upload",
    "checking",
    "mend",
    "improve",
    "no entry",
    "await final",
    "finalist",
    "missed cut",
    "placed",
]


def next_step(
    db: Database, competition: CompetitionState, caller: Caller | None, board: Leaderboard
) -> Step:
    """By the phase, and by how far the visitor has got."""
    phase, early = competition.phase, competition.phase in ("upcoming", "open")
    if caller is None:
        return "join" if competition.can_join else "sign in" if early else "watch"
    if caller.entrant is None:
        if phase == "finished":
            return "publish"
        return "invite" if early and not board.counts.entrants else "oversee"
    if caller.entrant.disqualified:
        return "disqualified"
    if phase == "upcoming":
        return "prepare"
    latest = overview.entrant_row(caller.entrant, submissions.of_entrant(db, caller.entrant.id))
    if latest.status in submissions.PENDING:
        return "checking"
    row = board.of(caller.entrant.id)
    if phase == "open":
        return "mend" if latest.status == "failed" else "improve" if row else "first upload"
    if row is None:
        return "no entry"
    if phase == "closed":
        return "await final"
    if not row.in_cut:
        return "missed cut"
    return "finalist" if phase == "final" else "placed"
