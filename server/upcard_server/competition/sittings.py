"""Hands out the ladder's sittings a few at a time, so that a new version never waits long."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BuildFailed, is_ready
from upcard_server.competition import submissions
from upcard_server.competition.contest import Contest
from upcard_server.competition.ladder import Ladder
from upcard_server.league import schedule
from upcard_server.league.jobs import BuildJob, Done, Job, SittingJob
from upcard_server.league.recording import sitting_job
from upcard_server.league.schedule import Block, Pairing
from upcard_server.store.database import Database
from upcard_server.store.matches import stored_numbers

_PAUSE_SECONDS = 2
"""After a fault of ours, so that one which keeps coming back does not take the whole machine."""


class LadderSittings:
    """The ladder's matches that are scheduled and not yet stored."""

    def __init__(
        self, db: Database, contest: Contest, local: bool, say: Callable[[str], None]
    ) -> None:
        self._db, self._contest, self._local, self._say = db, contest, local, say
        self.ladder = Ladder(db, contest.ladder_id, contest.settings.ladder_matches)
        plan = self.ladder.plan
        self._stored = stored_numbers(db, plan.league.id, plan.size)
        self._blocks = deque(schedule.blocks(plan, self._stored, 1))
        self._bots: dict[str, Bot] = {}
        self._running: dict[int, Job] = {}
        self._resume_at = 0.0

    @property
    def idle(self) -> bool:
        """Whether every scheduled match is stored."""
        return not self._blocks and not self._running

    def refresh(self) -> None:
        """Put each entrant's last good version in play."""
        self.ladder.sync(
            [
                self._bot(submissions.ladder_name(entrant, submission), submission.bundle)
                for entrant, submission in submissions.in_play(self._db)
            ]
        )

    def next_job(self, grow: bool) -> Job | None:
        """The next sitting, or a build that it needs. With `grow`, more may be scheduled."""
        if not self._blocks and grow:
            self._grow()
        if not self._blocks or time.monotonic() < self._resume_at:
            return None
        plan = self.ladder.plan
        first, second = (
            self._bot(entry.name, submissions.bundle_of(entry))
            for entry in (plan.entries[position] for position in self._blocks[0].pairing.bots)
        )
        # Its check has built it, unless the cache has been cleared since. Workers build their own.
        cold = [bot for bot in (first, second) if self._local and not is_ready(bot)]
        job: Job
        if cold:
            job = BuildJob(cold[0])
            if job in self._running.values():
                return None
        else:
            job = sitting_job(plan.league, self._blocks.popleft(), (first, second))
        self._running[id(job)] = job
        return job

    def stored(self, numbers: Sequence[int]) -> None:
        """Note that these matches are in the database."""
        for number in numbers:
            if number < len(self._stored):
                self._stored[number] = 1

    def hear(self, job: Job, item: object) -> None:
        """Take in one piece of news, after its matches have been stored."""
        if isinstance(job, BuildJob) and isinstance(item, BuildFailed):
            self._bots[job.bot.name] = replace(job.bot, problem=str(item))
        if not isinstance(item, Done):
            return
        del self._running[id(job)]
        if item.error:
            self._say(f"A sitting of the ladder will be played again: {item.error!r}")
            self._resume_at = time.monotonic() + _PAUSE_SECONDS
        if item.error and isinstance(job, SittingJob):
            left = [match for match in job.matches if not self._stored[match[0]]]
            if left:
                self._blocks.append(Block(Pairing(job.game, job.seats), left))

    def _grow(self) -> None:
        jobs = self._running.values()
        stage = self.ladder.schedule(
            {p for j in jobs if isinstance(j, SittingJob) for p in j.seats}
        )
        if stage:
            self._stored += bytes(stage.size)
            self._blocks += schedule.blocks(
                replace(self.ladder.plan, stages=[stage]), self._stored, 1
            )

    def _bot(self, name: str, bundle: str) -> Bot:
        if name not in self._bots:
            self._bots[name] = submissions.bot_of(self._db, self._contest, bundle, name)
        return self._bots[name]
