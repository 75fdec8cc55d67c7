"""Plays the challenges, oldest first, on the cores that checks and the ladder leave."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from upcard_server.competition import challenges, submissions
from upcard_server.competition.challenges import Status
from upcard_server.competition.entry_sittings import EntrySittings
from upcard_server.competition.field import Loader
from upcard_server.referee.game_fault import GameFault
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id
from upcard_server.text import printable
from upcard_server.workers.dispatcher import Dispatcher
from upcard_server.workers.events import Event, Failure
from upcard_server.workers.jobs import Job, SittingJob
from upcard_server.workers.source import Source

LONGEST_SITTING_SECONDS = 300
"""A challenge is stopped if half of it takes longer at a stretch."""


@dataclass
class _InHand:
    sittings: EntrySittings
    unsent: list[Job]
    unfinished: int


class ChallengeSittings(Source):
    """One whose sitting fails is ended, since a job that is retried holds up its bots' others."""

    max_slow_starts = None
    room = 0

    def __init__(
        self, db: Database, loader: Loader, dispatcher: Dispatcher, log: Callable[[str], None]
    ) -> None:
        self._db, self._loader, self._dispatcher, self._log = db, loader, dispatcher, log
        self._in_hand: dict[int, _InHand] = {}
        self._began: dict[tuple[int, int], float] = {}
        """By challenge and the entry in seat 0, when a sitting was last started."""

    def refresh(self, checks: Source, ladder: Source, *, closed: bool) -> None:
        """Take on the new, end those that cannot go on, and note what the rest are doing."""
        queue = challenges.unfinished(self._db)
        out = submissions.disqualified(self._db) if queue else set()
        going = []
        for challenge in queue:
            if closed:
                challenges.end(self._db, challenge.league_id, Status.TOO_LATE)
            elif out & {challenge.challenger_id, challenge.opponent_id}:
                challenges.end(self._db, challenge.league_id, Status.ENTRANT_OUT)
            else:
                going.append(challenge.league_id)
        self._in_hand = {key: self._in_hand.get(key) or self._take_on(key) for key in going}
        self._began = {key: at for key, at in self._began.items() if key[0] in self._in_hand}
        running = [_key(job) for job in self._dispatcher.running(self)]
        for key in running:
            if key in self._began and time.monotonic() - self._began[key] > LONGEST_SITTING_SECONDS:
                self._end(key[0], Status.TOO_SLOW)
        for challenge_id in [key for key, held in self._in_hand.items() if not held.unfinished]:
            self._end(challenge_id, Status.BROKE_OFF)
        waiting = self._why_waiting(*map(self._dispatcher.running, (checks, ladder, self)))
        due = dict.fromkeys(self._in_hand, waiting) if waiting else {}
        due |= {challenge_id: Status.PLAYING for challenge_id, _ in running}
        noted = {challenge.league_id: challenge.status for challenge in queue}
        challenges.mark(self._db, {key: due[key] for key in due if due[key] != noted.get(key)})

    def next_job(self) -> Job | None:
        return next((held.unsent.pop(0) for held in self._in_hand.values() if held.unsent), None)

    def holds(self, job: Job) -> bool:
        return _key(job)[0] not in self._in_hand

    def forgets(self, job: Job) -> bool:
        return self.holds(job)

    def ready(self, job: Job) -> Job:
        self._began[_key(job)] = time.monotonic()
        return self._in_hand[_key(job)[0]].sittings.ready(job)

    def game_raised(self, job: Job, fault: GameFault) -> None:
        if held := self._in_hand.get(_key(job)[0]):
            held.sittings.game_raised(job, fault)

    def done(self, job: Job, events: list[Event]) -> None:
        if held := self._in_hand.get(_key(job)[0]):
            held.sittings.done(job, events)
            held.unfinished -= 1
            if not held.unfinished:
                self._end(_key(job)[0], Status.BROKE_OFF)

    def give_up(self, job: Job, failure: Failure) -> None:
        # Indented, so that what a build has printed cannot pass for a line of ours.
        words = printable(failure.message).strip().replace("\n", "\n    ")
        self._log(f"Challenge {_key(job)[0]} broke off, and is given up: {words}")
        self._end(_key(job)[0], Status.BROKE_OFF)

    def _take_on(self, challenge_id: int) -> _InHand:
        plan = plan_by_id(self._db, challenge_id)
        sittings = EntrySittings(self._db, plan, self._loader, self._dispatcher, 1, self._log)
        jobs = []
        while job := sittings.next_job():
            jobs.append(job)
        return _InHand(sittings, jobs, len(jobs))

    def _end(self, challenge_id: int, why: Status) -> None:
        challenges.end(self._db, challenge_id, why)
        self._in_hand.pop(challenge_id, None)

    def _why_waiting(
        self, checks: Sequence[Job], ladder: Sequence[Job], own: Sequence[Job]
    ) -> Status | None:
        """None while a core is free, since what takes it next is not known yet."""
        if not self.room:
            return Status.NO_WORKER
        if len(checks) + len(ladder) + len(own) < self.room:
            return None
        if own:
            return Status.BEHIND_CHALLENGES
        return Status.BEHIND_LADDER if ladder else Status.BEHIND_CHECKS


def _key(job: Job) -> tuple[int, int]:
    assert isinstance(job, SittingJob)
    return job.league_id, job.positions[0]
