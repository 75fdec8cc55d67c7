"""Stores the matches and logs among a sitting's events."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from upcard_server.records import MatchRecord
from upcard_server.store.database import Database
from upcard_server.store.matches import PlayedMatch, record_logs, record_matches
from upcard_server.store.models import Log
from upcard_server.workers.events import Event, SeatReport
from upcard_server.workers.jobs import Job, SittingJob


def store_events(db: Database, events: Iterable[tuple[Job, Event]]) -> None:
    """Store them in bulk. A match that is there already stays as it is."""
    matches: dict[int, list[PlayedMatch]] = defaultdict(list)
    logs = []
    for job, event in events:
        if isinstance(job, SittingJob) and isinstance(event, MatchRecord):
            matches[job.league_id].append(PlayedMatch(job.terms.game.name, job.positions, event))
        elif isinstance(job, SittingJob) and isinstance(event, SeatReport) and event.log:
            log = Log(
                league_id=job.league_id,
                game=job.terms.game.name,
                bot=job.positions[event.seat],
                opponent=job.positions[1 - event.seat],
                seat=event.seat,
                first_number=job.matches[0][0],
                last_number=job.matches[-1][0],
                text=event.log,
            )
            logs.append(log)
    for league_id, played in matches.items():
        record_matches(db, league_id, played)
    record_logs(db, logs)
