"""Whether a league is being played, waits for something, or is over."""

from __future__ import annotations

from collections.abc import Collection
from enum import StrEnum

from upcard_server.store.browse import has_rated_matches_left
from upcard_server.store.database import Database
from upcard_server.store.leagues import LeagueSummary
from upcard_server.store.playing import COMPETITION


class Activity(StrEnum):
    """What is becoming of a league."""

    RUNNING = "running"
    RESTING = "resting"
    """A hosted ladder that has nothing to play until the next upload."""
    STOPPED = "stopped"
    """Unfinished, and no process is playing it."""
    ABANDONED = "abandoned"
    FINISHED = "finished"


def activity(db: Database, summary: LeagueSummary, being_played: Collection[int]) -> Activity:
    """It rests on who holds a lock, and never on how long ago the last match was."""
    league = summary.league
    if league.finished_at:
        return Activity.ABANDONED if league.abandoned else Activity.FINISHED
    if (COMPETITION if league.options.competition else league.id) not in being_played:
        return Activity.STOPPED
    if league.options.competition != "ladder":
        return Activity.RUNNING
    # The matches of a disqualified entrant stay unplayed until the ladder ends.
    busy = summary.played < summary.scheduled and has_rated_matches_left(db, league.id)
    return Activity.RUNNING if busy else Activity.RESTING
