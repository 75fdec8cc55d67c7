"""Keeps a pool busy with jobs from its sources: it stores what they play, and retries them.

The retry policy is the same for all. A job whose worker died is run again at once. After any other
failure, or a run of deaths, it is run again after a growing pause, until its source's patience
runs out. Only the matches that are not stored are played again.

While a job is failing because of one bot, that bot's other jobs are held, and all the rest go on.
"""

from __future__ import annotations

import threading
import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from upcard.games.base import GameError
from upcard_server.bots.bot import Bot
from upcard_server.records import MatchRecord
from upcard_server.referee.game_fault import GameFault
from upcard_server.store.database import Database
from upcard_server.store.leagues import excluded_positions
from upcard_server.text import printable
from upcard_server.workers.events import BuildFailure, Done, Event, Failure, SeatReport, Stored
from upcard_server.workers.jobs import Job, SittingJob, bots_of
from upcard_server.workers.pool import Pool
from upcard_server.workers.recording import store_events

MAX_LOSSES = 5
"""Workers that may die in a row under one job, with no match played in between."""
MAX_FAILING = 8
"""With this many sittings to retry, no new one is begun: it would most likely fail as well."""
LONGEST_PAUSE = 60
_POLL_SECONDS = 0.1
_OUT_OF_PLAY = "it was out of play, and its sitting could not be run"


class Stopped(Exception):
    """Play was stopped on request. What had finished is stored."""


class NotReady(Exception):
    """A source cannot get a job ready just now. That counts as a failure of the job."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class Source(ABC):
    """Where jobs come from. It is told how each one ended, however many tries that took."""

    patience = 0.0
    """The seconds for which a job that keeps failing is tried again."""
    max_slow_starts: int | None = 2
    """Start-up limits that a bot which has never started may use up, before it is given no more."""
    most_running: int | None = None
    """How much of the pool it may take."""
    room: int | None = None
    """If set, its jobs only fill the pool up to this many in all, and make way for any other."""

    @abstractmethod
    def next_job(self) -> Job | None:
        """A job, or None if there is none just now."""

    @abstractmethod
    def done(self, job: Job, events: list[Event]) -> None:
        """The job has ended well, with these events besides its matches."""

    def holds(self, job: Job) -> bool:
        """Whether the job is to be put aside for now, and cut short if it is running."""
        return False

    def forgets(self, job: Job) -> bool:
        """Whether a job that has been put aside will never be wanted again."""
        return False

    def ready(self, job: Job) -> Job:
        """The job as the pool is to get it, at each try. Raises `NotReady`."""
        return job

    def advice(self, job: Job, failure: Failure) -> str:
        """Lines to log after a failure's message."""
        return ""

    def stored(self, matches: int) -> None:  # noqa: B027 (only sittings have matches)
        """So many more of its matches are in the database."""

    def game_raised(self, job: Job, fault: GameFault) -> None:
        """The game has raised. The job goes on, and does not try that match again."""
        raise GameError(str(fault))

    def give_up(self, job: Job, failure: Failure) -> None:
        """The job will not be tried again."""
        raise failure.error()


@dataclass(eq=False)
class _Task:
    source: Source
    job: Job
    running: Job | None = None
    """What the pool has of it: the job, less what is stored."""
    events: list[Event] = field(default_factory=list)
    stored: set[int] = field(default_factory=set)
    """The matches that are stored, or that the game has dropped."""
    losses: int = 0
    failing_since: float | None = None
    not_before: float = 0.0
    culprit: str | None = None
    """The name of the bot that makes it fail, if that is known."""
    cut_short: bool = False


class Dispatcher:
    """For one thread. `log` is told of each failure that is going to be retried after a pause."""

    def __init__(
        self, db: Database, pool: Pool, stop: threading.Event, log: Callable[[str], None]
    ) -> None:
        self._db, self._pool, self._stop, self._log = db, pool, stop, log
        self._tasks: list[_Task] = []
        self._held: list[_Task] = []
        self._started: set[Bot] = set()
        self._slow_starts: defaultdict[Bot, list[str]] = defaultdict(list)
        self._unbuilt: set[str] = set()
        """The names of the bots whose builds have failed since they last started."""

    def failing(self, source: Source) -> int:
        """How many of its sittings have broken off, and have not played a match since."""
        failed = (task for task in self._tasks if task.source is source and task.failing_since)
        return sum(isinstance(task.job, SittingJob) for task in failed)

    def running(self, source: Source) -> list[Job]:
        """Those of its jobs that the pool has."""
        return [task.job for task in self._tasks if task.source is source and task.running]

    def run(self, source: Source) -> None:
        """Run all of a source's jobs."""
        while self.step(source):
            pass

    def step(self, *sources: Source) -> bool:
        """Fill the pool, from the first source first, and take in its events. False if idle.

        The jobs that a source holds do not count as work.
        Before it raises `Stopped`, or a source's error, it stores the matches that had finished.
        """
        with self._stopping_on_error():
            if self._stop.is_set():
                raise Stopped
            self._put_aside()
            if self._fill(tuple(source for source in sources if source.room is None)):
                for source in sources:
                    self._fill_spare_room(source)
        if not self._tasks:
            return False
        events = self._pool.events(_POLL_SECONDS)
        store_events(self._db, events)
        with self._stopping_on_error():
            self._handle(events)
        return True

    @contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            store_events(self._db, self._pool.stop())
            raise

    def _put_aside(self) -> None:
        for task in [task for task in self._tasks if task.source.holds(task.job)]:
            if not task.running:
                self._hold(task)
            else:
                self._cut_short(task)
        self._held = [task for task in self._held if not task.source.forgets(task.job)]

    def _cut_short(self, task: _Task) -> None:
        if task.running and not task.cut_short:
            task.cut_short = True
            self._pool.cancel(task.running)

    def _fill(self, sources: tuple[Source, ...]) -> bool:
        """Start what these sources have. False if a job waits for others to make way."""
        pool = self._pool
        spare = [task for task in self._tasks if task.running and task.source.room is not None]
        while pool.busy - len(spare) < pool.size and (task := self._next_task(sources)):
            # They go before it starts, or it might claim a core that another sitting has.
            if in_the_way := [other for other in spare if pool.busy >= self._room(other.source)]:
                for other in in_the_way:
                    self._cut_short(other)
                return False
            self._start(task)
        return True

    def _fill_spare_room(self, source: Source) -> None:
        room = self._room(source)
        while self._pool.busy < room and (task := self._next_task((source,))):
            self._start(task)
        # The room has shrunk, as when a worker leaves.
        if source.room is not None and self._pool.busy > room:
            for task in self._tasks:
                if task.source is source:
                    self._cut_short(task)

    def _room(self, source: Source) -> int:
        return min(source.room or 0, self._pool.size)

    def _hold(self, task: _Task) -> None:
        self._tasks.remove(task)
        self._held.append(_Task(task.source, task.job, stored=task.stored))

    def _next_task(self, sources: tuple[Source, ...]) -> _Task | None:
        now = time.monotonic()
        for source in sources:
            if source.most_running and len(self.running(source)) >= source.most_running:
                continue
            for task in self._tasks:
                if task.source is source and not task.running and task.not_before <= now:
                    return task
            if self.failing(source) < MAX_FAILING and (new := self._new_task(source)):
                self._tasks.append(new)
                return new
        return None

    def _new_task(self, source: Source) -> _Task | None:
        culprits = {task.culprit for task in self._tasks}

        def may_run(job: Job) -> bool:
            return not source.holds(job) and culprits.isdisjoint(bot.name for bot in bots_of(job))

        def released() -> _Task | None:
            for task in self._held:
                if task.source is source and may_run(task.job):
                    self._held.remove(task)
                    return task
            return None

        if task := released():
            return task
        while job := source.next_job():
            if may_run(job):
                return _Task(source, job)
            self._held.append(_Task(source, job))
        # A source may hold a job only for as long as it has others.
        return released()

    def _start(self, task: _Task) -> None:
        try:
            task.running, task.events = task.source.ready(self._remainder(task)), []
        except NotReady as error:
            self._end(task, error.failure)
        else:
            self._pool.submit(task.running)

    def _remainder(self, task: _Task) -> Job:
        job = task.job
        if not isinstance(job, SittingJob):
            return job
        first, second = (self._playable(task, job, seat) for seat in (0, 1))
        left = [match for match in job.matches if match[0] not in task.stored]
        return replace(job, seats=(first, second), matches=left)

    def _playable(self, task: _Task, job: SittingJob, seat: int) -> Bot:
        """The bot, or a stand-in that forfeits if nobody should have to wait for it."""
        bot, most = bots_of(job)[seat], task.source.max_slow_starts
        if most and len(self._slow_starts[bot]) >= most and bot not in self._started:
            return replace(bot, problem=self._slow_starts[bot][most - 1])
        if task.failing_since or bot.name in self._unbuilt:
            with self._db.reading() as session:
                if job.positions[seat] in excluded_positions(session, job.league_id):
                    return replace(bot, problem=_OUT_OF_PLAY)
        return bot

    def _handle(self, events: list[tuple[Job, Event]]) -> None:
        tasks = {id(task.running): task for task in self._tasks if task.running}
        fresh: Counter[Source] = Counter()
        for job, event in events:
            if (task := tasks.get(id(job))) is None:
                continue
            match event:
                case MatchRecord() | Stored():
                    numbers = event.numbers if isinstance(event, Stored) else [event.number]
                    if new := set(numbers) - task.stored:
                        task.stored |= new
                        task.losses, task.failing_since, task.culprit = 0, None, None
                        fresh[task.source] += len(new)
                case SeatReport(started=True):
                    bot = bots_of(task.job)[event.seat]
                    self._started.add(bot)
                    self._unbuilt.discard(bot.name)
                case SeatReport(slow_start=str(fault)):
                    self._slow_starts[bots_of(task.job)[event.seat]].append(fault)
                case GameFault():
                    task.stored |= {event.number} if event.number else set()
                    task.source.game_raised(task.job, event)
                case BuildFailure():
                    self._unbuilt.add(event.bot)
                    task.events.append(event)
                case Done():
                    task.running = None
                    self._end(task, event.failure)
                case _:
                    task.events.append(event)
        for source, matches in fresh.items():
            source.stored(matches)

    def _end(self, task: _Task, failure: Failure | None) -> None:
        job, now = task.job, time.monotonic()
        if failure is None or (
            isinstance(job, SittingJob) and len(task.stored) == len(job.matches)
        ):
            self._tasks.remove(task)
            task.source.done(job, task.events)
            return
        others = (other.culprit for other in self._tasks if other is not task)
        if task.cut_short or (failure.bot and failure.bot in others):
            self._hold(task)
            return
        task.losses += failure.kind == "lost"
        if failure.kind == "lost" and task.losses <= MAX_LOSSES:
            return
        task.failing_since, task.culprit = task.failing_since or now, failure.bot
        if now - task.failing_since >= task.source.patience:
            self._tasks.remove(task)
            task.source.give_up(job, failure)
            return
        task.not_before = now + min(1 + now - task.failing_since, LONGEST_PAUSE)
        names = " against ".join(bot.name for bot in bots_of(job))
        what = "A sitting" if isinstance(job, SittingJob) else "The check"
        # Indented, so that what a build has printed cannot pass for a line of ours.
        words = printable(failure.message).strip().replace("\n", "\n    ")
        advice = task.source.advice(job, failure)
        self._log(
            f"{what} of {names} broke off, and will be tried again: {words}\n{advice}".strip()
        )
