"""What one of a league's matches is played under."""

from __future__ import annotations

from bisect import bisect_right

from upcard_server.referee.decks import fresh_label
from upcard_server.referee.notes import ENTRANT_SITTING_BYTES, SITTING_BYTES
from upcard_server.referee.terms import Terms
from upcard_server.store.leagues import Plan


def terms_of(plan: Plan, game: str, number: int, bots: tuple[int, int]) -> Terms:
    """Those of this match, and of any other in its sitting. `bots` are positions, by seat."""
    league, label = plan.league, None
    if league.options.decks == "fresh":
        stage = plan.stages[bisect_right(plan.stages, number, key=lambda s: s.first_number) - 1]
        label = fresh_label(stage.salt, [plan.entries[bot].version for bot in bots])
    return Terms(
        game=league.spec(game),
        secret=league.secret,
        move_time_ms=league.move_time_ms,
        reserve_ms=league.reserve_ms,
        fresh_label=label,
        note_bytes=ENTRANT_SITTING_BYTES if league.options.competition else SITTING_BYTES,
    )
