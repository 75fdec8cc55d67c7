"""From a block of a league's schedule to a job, and from the job's news to the store."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from upcard_server.bots.bot import Bot
from upcard_server.league.schedule import Block
from upcard_server.records import MatchRecord
from upcard_server.store.database import Database
from upcard_server.store.matches import PlayedMatch, record_logs, record_matches
from upcard_server.store.models import League, Log
from upcard_server.workers.jobs import Job, SeatReport, SittingJob, Stored


def sitting_job(league: League, block: Block, bots: tuple[Bot, Bot]) -> SittingJob:
    """The job that plays the block. `bots` are by seat."""
    (game, seats), clock = block.pairing, (league.move_time_ms, league.reserve_ms)
    tables = league.options["tables"]
    return SittingJob(game, bots, block.matches, league.secret, *clock, tables, league.id, seats)


def store_events(db: Database, news: Iterable[tuple[Job, object]]) -> list[int]:
    """Store the matches and logs among the news. Gives the matches' numbers."""
    matches: dict[int, list[PlayedMatch]] = defaultdict(list)
    logs = []
    numbers = []
    for job, item in news:
        if not isinstance(job, SittingJob):
            continue
        if isinstance(item, MatchRecord):
            matches[job.league_id].append(PlayedMatch(job.game, job.seats, item))
            numbers.append(item.number)
        elif isinstance(item, Stored):
            numbers += item.numbers
        elif isinstance(item, SeatReport) and item.log:
            log = Log(
                league_id=job.league_id,
                game=job.game,
                bot=job.seats[item.seat],
                opponent=job.seats[1 - item.seat],
                seat=item.seat,
                first_number=job.matches[0][0],
                last_number=job.matches[-1][0],
                text=item.log,
            )
            logs.append(log)
    for league_id, played in matches.items():
        record_matches(db, league_id, played)
    record_logs(db, logs)
    return numbers
