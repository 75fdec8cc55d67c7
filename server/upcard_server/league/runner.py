"""Plays the matches that a league is missing, and stores each as it comes."""

from __future__ import annotations

import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BotChanged, BuildFailed, is_ready
from upcard_server.errors import RefereeError
from upcard_server.league import schedule
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import stored_numbers
from upcard_server.workers.jobs import BuildJob, Done, Job, SeatReport, SittingJob, WorkerLost
from upcard_server.workers.pool import Pool
from upcard_server.workers.recording import sitting_job, store_events

_POLL_SECONDS = 0.1
_MAX_LOSSES = 5
"""Workers that may die in a row, with no match played in between."""
_MAX_SLOW_STARTS = 2
"""Start-up limits that a bot which has never started may use up, before it is given no more."""


class Stopped(Exception):
    """Play was stopped on request. What had finished is stored."""


class Watcher:
    """Hears how a run is going. This one does nothing about it."""

    def building(self, bot: Bot) -> None:
        """A build has begun."""

    def build_failed(self, bot: Bot, words: str) -> None:
        """A bot cannot be built, and will forfeit its matches."""

    def progress(self, played: int, scheduled: int) -> None:
        """More matches have been stored."""


class Runner:
    """Runs one league's sittings in a pool. `bots` are by position.

    An entry that has nothing left to play may be None.
    """

    def __init__(
        self,
        db: Database,
        pool: Pool,
        bots: Sequence[Bot | None],
        watcher: Watcher,
        stop: threading.Event,
    ) -> None:
        self._db, self._pool, self._watcher, self._stop = db, pool, watcher, stop
        self._bots = {n: bot for n, bot in enumerate(bots) if bot}
        self._positions = {(bot.name, bot.version): n for n, bot in self._bots.items()}
        self._retries: deque[Job] = deque()
        self._losses = 0
        self._slow_starts: Counter[int] = Counter()
        self._has_started: set[int] = set()
        self._changed: dict[str, BotChanged] = {}

    def play(self, plan: Plan) -> None:
        """Play every scheduled match that is not stored."""
        self._plan = plan
        self._stored = stored_numbers(self._db, plan.league.id, plan.size)
        self._played = self._stored.count(1)
        if self._played == plan.size:
            return
        self._run(self._builds())
        self._watcher.progress(self._played, plan.size)
        self._run(self._sittings())
        for error in self._changed.values():
            raise error

    def _builds(self) -> Iterator[Job]:
        for bot in list(self._bots.values()):
            if not is_ready(bot):
                if bot.build:
                    self._watcher.building(bot)
                yield BuildJob(bot)

    def _sittings(self) -> Iterator[Job]:
        league = self._plan.league
        for block in schedule.blocks(self._plan, self._stored, self._pool.size):
            first, second = block.pairing.bots
            bots = self._bots[first], self._bots[second]
            if not any(bot.name in self._changed for bot in bots):
                yield sitting_job(league, block, bots)

    def _run(self, jobs: Iterator[Job]) -> None:
        try:
            while not self._stop.is_set():
                while self._pool.busy < self._pool.size and (job := self._next(jobs)):
                    self._pool.submit(job)
                if not self._pool.busy:
                    return
                news = self._pool.events(_POLL_SECONDS)
                self._store(news)
                for job, item in news:
                    self._react(job, item)
            raise Stopped
        except (Stopped, RefereeError):
            self._store(self._pool.stop())
            raise

    def _next(self, jobs: Iterator[Job]) -> Job | None:
        return self._retries.popleft() if self._retries else next(jobs, None)

    def _position(self, bot: Bot) -> int:
        return self._positions[bot.name, bot.version]

    def _store(self, news: Iterable[tuple[Job, object]]) -> None:
        numbers = store_events(self._db, news)
        for number in numbers:
            self._stored[number] = 1
        if numbers:
            self._losses = 0
            self._played += len(numbers)
            self._watcher.progress(self._played, self._plan.size)

    def _react(self, job: Job, item: object) -> None:
        if isinstance(job, BuildJob) and isinstance(item, BuildFailed):
            self._bots[self._position(job.bot)] = replace(job.bot, problem=str(item))
            self._watcher.build_failed(job.bot, str(item))
        elif isinstance(job, SittingJob) and isinstance(item, SeatReport):
            self._note_start(job.bots[item.seat], item)
        elif isinstance(item, Done) and isinstance(item.error, WorkerLost):
            self._retry(job)
        elif isinstance(item, Done) and isinstance(item.error, BotChanged):
            # The others need not wait for it.
            self._changed[item.error.name] = item.error
        elif isinstance(item, Done) and item.error:
            raise item.error

    def _note_start(self, bot: Bot, report: SeatReport) -> None:
        position = self._position(bot)
        if report.started:
            self._has_started.add(position)
            self._bots[position] = bot
        elif report.slow_start and position not in self._has_started:
            self._slow_starts[position] += 1
            if self._slow_starts[position] == _MAX_SLOW_STARTS:
                self._bots[position] = replace(bot, problem=report.slow_start)

    def _retry(self, job: Job) -> None:
        self._losses += 1
        if self._losses > _MAX_LOSSES + self._pool.size:
            raise RefereeError("worker processes keep dying. Is the machine short of memory?")
        if isinstance(job, SittingJob):
            left = [match for match in job.matches if not self._stored[match[0]]]
            if not left:
                return
            job = replace(job, matches=left)
        self._retries.append(job)
