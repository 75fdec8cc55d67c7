"""Stores the matches and logs among a job's events."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from upcard_server.records import MatchRecord
from upcard_server.store.database import Database
from upcard_server.store.matches import PlayedMatch, record_logs, record_matches
from upcard_server.store.models import Log
from upcard_server.workers.events import Event, ProcessLog, SeatReport
from upcard_server.workers.jobs import Job, SittingJob, sittings_of


def store_events(db: Database, events: Iterable[tuple[Job, Event]]) -> None:
    """Store them in bulk. A match that is there already stays as it is."""
    matches: dict[int, list[PlayedMatch]] = defaultdict(list)
    logs = []
    indexes: dict[int, dict[int, SittingJob]] = {}

    def sitting_with(job: Job, number: int) -> SittingJob:
        if isinstance(job, SittingJob):
            return job
        if id(job) not in indexes:
            indexes[id(job)] = {n: each for each in sittings_of(job) for n, _ in each.matches}
        return indexes[id(job)][number]

    for job, event in events:
        if isinstance(event, MatchRecord):
            sitting = sitting_with(job, event.number)
            played = PlayedMatch(sitting.terms.game.name, sitting.positions, event)
            matches[sitting.league_id].append(played)
        elif isinstance(job, SittingJob) and isinstance(event, SeatReport) and event.log:
            logs.append(_log(job, event.seat, event.log))
        elif isinstance(event, ProcessLog) and event.log:
            sittings = [sitting_with(job, number) for number in sorted(event.sittings)]
            logs.append(_process_log(sittings, event))
    for league_id, own in matches.items():
        record_matches(db, league_id, own)
    record_logs(db, logs)


def _log(job: SittingJob, seat: int, text: str) -> Log:
    return Log(
        league_id=job.league_id,
        game=job.terms.game.name,
        bot=job.positions[seat],
        opponent=job.positions[1 - seat],
        seat=seat,
        first_number=job.matches[0][0],
        last_number=job.matches[-1][0],
        text=text,
    )


def _process_log(sittings: list[SittingJob], event: ProcessLog) -> Log:
    log = _log(sittings[0], sittings[0].positions.index(event.position), event.log)
    if len(sittings) > 1:
        log.last_number = max(each.matches[-1][0] for each in sittings)
        log.opponents = sorted({bot for each in sittings for bot in each.positions} - {log.bot})
    return log
