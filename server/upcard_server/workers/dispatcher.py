"""Keeps a pool busy with jobs from its sources: it stores what they play, and retries them.

The retry policy is the same for all. A job whose worker died is run again at once. After any other
failure, or a run of deaths, it is run again after a growing pause, until its source's patience
runs out. Only the matches that are not stored are played again.

While a job is failing because of one bot, that bot's other jobs are held, and all the rest go on.

Sittings that may share processes go to the pool as one `SharedJob`, and are one task each here.
"""

from __future__ import annotations

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from upcard_server.bots.bot import Bot
from upcard_server.records import MatchRecord
from upcard_server.referee.game_fault import GameFault
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.leagues import excluded_positions
from upcard_server.text import printable
from upcard_server.workers.even_parts import cut
from upcard_server.workers.events import (
    BuildFailure,
    Done,
    Event,
    Failure,
    Forgone,
    ProcessLog,
    SeatReport,
    Stored,
    Withdrawn,
)
from upcard_server.workers.jobs import Job, SharedJob, SittingJob, bots_of, sittings_of
from upcard_server.workers.pool import Pool
from upcard_server.workers.recording import store_events
from upcard_server.workers.source import NotReady, Source

MAX_LOSSES = 5
"""Workers that may die in a row under one job, with no match played in between."""
MAX_FAILING = 8
"""With this many sittings to retry, no new one is begun: it would most likely fail as well."""
LONGEST_PAUSE = 60
_POLL_SECONDS = 0.1
_OUT_OF_PLAY = "it was out of play, and its sitting could not be run"


class Stopped(Exception):
    """Play was stopped on request. What had finished is stored."""


@dataclass(eq=False)
class _Task:
    source: Source
    job: Job
    share: object = None
    """What it has in common with the sittings that it may share processes with."""
    running: Job | None = None
    """What the pool has of it: the job less what is stored, alone or in a `SharedJob`."""
    events: list[Event] = field(default_factory=list)
    stored: set[int] = field(default_factory=set)
    """The matches that are stored, or that the game has dropped."""
    losses: int = 0
    failing_since: float | None = None
    not_before: float = 0.0
    culprit: str | None = None
    """The name of the bot that makes it fail, if that is known."""
    cut_short: bool = False

    @property
    def is_complete(self) -> bool:
        return isinstance(self.job, SittingJob) and len(self.stored) == len(self.job.matches)


@dataclass
class _Run:
    """One job in the pool."""

    tasks: list[_Task]
    by_match: dict[int, _Task]
    has_stored: bool = False


class Dispatcher:
    """For one thread. `log` is told of each failure that is going to be retried after a pause."""

    def __init__(
        self, db: Database, pool: Pool, stop: threading.Event, log: Callable[[str], None]
    ) -> None:
        self._db, self._pool, self._stop, self._log = db, pool, stop, log
        self._tasks: list[_Task] = []
        self._held: list[_Task] = []
        self._runs: dict[int, _Run] = {}
        """By the id of what the pool has."""
        self._unshared: set[str] = set()
        """The names of the bots that have been withdrawn from a `SharedJob`."""
        self._started: set[Bot] = set()
        self._slow_starts: defaultdict[Bot, list[str]] = defaultdict(list)
        self._unbuilt: set[str] = set()
        """The names of the bots whose builds have failed since they last started."""

    def failing(self, source: Source) -> int:
        """How many of its sittings have broken off, and have not played a match since."""
        failed = (task for task in self._tasks if task.source is source and task.failing_since)
        return sum(isinstance(task.job, SittingJob) for task in failed)

    def running(self, source: Source) -> list[Job]:
        """What the pool has of its jobs, one for each worker that is at them."""
        firsts = (run.tasks[0] for run in self._runs.values())
        return [
            task.running if isinstance(task.running, SharedJob) else task.job
            for task in firsts
            if task.source is source
        ]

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
            for each in self._runs[id(task.running)].tasks:
                each.cut_short = True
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

    def _hold(self, task: _Task, share: object = None) -> None:
        self._tasks.remove(task)
        self._held.append(_Task(task.source, task.job, share, stored=task.stored))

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
        if task := self._released(source):
            return task
        while job := source.next_job():
            companions = source.companions()
            share = object() if companions else None
            new = [_Task(source, each, share) for each in (job, *companions)]
            first = next(self._runnable(new), None)
            self._held += [task for task in new if task is not first]
            if first:
                return first
        # A source may hold a job only for as long as it has others.
        return self._released(source)

    def _released(self, source: Source) -> _Task | None:
        if task := next(self._runnable(t for t in self._held if t.source is source), None):
            self._held.remove(task)
        return task

    def _runnable(self, tasks: Iterable[_Task]) -> Iterator[_Task]:
        culprits = {task.culprit for task in self._tasks}
        for task in tasks:
            if not task.source.holds(task.job) and culprits.isdisjoint(_names(task.job)):
                yield task

    def _start(self, task: _Task) -> None:
        if (job := self._ready(task)) is None:
            return
        tasks, sittings = [task], sittings_of(job)
        if task.share and self._may_share(job):
            for other in [*self._runnable(t for t in self._held if t.share is task.share)]:
                if not self._may_share(other.job):
                    continue
                self._held.remove(other)
                self._tasks.append(other)
                if (ready := self._ready(other)) and self._may_share(ready):
                    tasks.append(other)
                    sittings += sittings_of(ready)
                elif ready:
                    self._hold(other)
        job = SharedJob(sittings) if len(tasks) > 1 else job
        for each in tasks:
            each.running, each.events, each.share = job, [], None
        by_match = {n: t for t, s in zip(tasks, sittings, strict=False) for n, _ in s.matches}
        self._runs[id(job)] = _Run(tasks, by_match)
        self._pool.submit(job)

    def _ready(self, task: _Task) -> Job | None:
        try:
            return task.source.ready(self._remainder(task))
        except NotReady as error:
            task.share = None
            self._end(task, error.failure)
            return None

    def _may_share(self, job: Job) -> bool:
        return not any(bot.problem or bot.name in self._unshared for bot in bots_of(job))

    def _remainder(self, task: _Task) -> Job:
        job = task.job
        if not isinstance(job, SittingJob):
            return job
        first, second = (self._playable(task, job, seat) for seat in (0, 1))
        return replace(job.without(task.stored), seats=(first, second))

    def _playable(self, task: _Task, job: SittingJob, seat: int) -> Bot:
        """The bot, or a stand-in that forfeits if nobody should have to wait for it."""
        bot, most = bots_of(job)[seat], task.source.max_slow_starts
        if most and len(self._slow_starts[bot]) >= most and bot not in self._started:
            return replace(bot, problem=self._slow_starts[bot][most - 1])
        if task.failing_since or bot.name in self._unbuilt:
            # In an outage the bot is tried as it is, and this is asked again if it fails.
            with suppress(DatabaseUnavailable), self._db.reading() as session:
                if job.positions[seat] in excluded_positions(session, job.league_id):
                    return replace(bot, problem=_OUT_OF_PLAY)
        return bot

    def _handle(self, events: list[tuple[Job, Event]]) -> None:
        fresh: Counter[Source] = Counter()
        for job, event in events:
            if (run := self._runs.get(id(job))) is None:
                continue
            task = run.tasks[0]
            match event:
                case MatchRecord() | Stored():
                    numbers = event.numbers if isinstance(event, Stored) else [event.number]
                    if new := sum(self._note_stored(run, number) for number in numbers):
                        fresh[task.source] += new
                case SeatReport(started=True):
                    self._note_started(bots_of(task.job)[event.seat])
                case SeatReport(slow_start=str(fault)):
                    self._slow_starts[bots_of(task.job)[event.seat]].append(fault)
                case ProcessLog():
                    [own] = sittings_of(run.by_match[event.sittings[0]].job)
                    self._note_started(bots_of(own)[own.positions.index(event.position)])
                case Withdrawn():
                    self._unshared.add(event.withdrawn)
                case Forgone():
                    run.by_match[event.unplayed[0]].stored.update(event.unplayed)
                case GameFault():
                    if event.number:
                        task = run.by_match[event.number]
                        task.stored.add(event.number)
                    task.source.game_raised(task.job, event)
                case BuildFailure():
                    self._unbuilt.add(event.bot)
                    task.events.append(event)
                case Done():
                    del self._runs[id(job)]
                    for each in run.tasks:
                        each.running = None
                    if isinstance(job, SharedJob):
                        self._end_shared(run, event.failure)
                    else:
                        self._end(task, event.failure)
                case _:
                    task.events.append(event)
        for source, matches in fresh.items():
            source.stored(matches)

    def _note_stored(self, run: _Run, number: int) -> bool:
        """Gives whether that is news."""
        task = run.by_match[number]
        if number in task.stored:
            return False
        task.stored.add(number)
        task.losses, task.failing_since, task.culprit, run.has_stored = 0, None, None, True
        return True

    def _note_started(self, bot: Bot) -> None:
        self._started.add(bot)
        self._unbuilt.discard(bot.name)

    def _end_shared(self, run: _Run, failure: Failure | None) -> None:
        """A failure is put down to one sitting. What is left of the others is shared out anew."""
        left, stopped = [t for t in run.tasks if not t.is_complete], run.tasks[0].cut_short
        for task in run.tasks:
            if task.is_complete:
                self._end(task, None)
        blamed = None
        if failure and not stopped:
            self._unshared.update(filter(None, [failure.bot]))
            blamed = next((t for t in left if failure.bot in (None, *_names(t.job))), None)
        for part in cut([task for task in left if task is not blamed], self._pool.size):
            # If nothing has come of sharing, nothing might the next time either.
            share = object() if run.has_stored or stopped else None
            for task in part:
                self._hold(task, share)
        if blamed:
            self._end(blamed, failure)

    def _end(self, task: _Task, failure: Failure | None) -> None:
        job, now = task.job, time.monotonic()
        if failure is None or task.is_complete:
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


def _names(job: Job) -> list[str]:
    return [bot.name for bot in bots_of(job)]
