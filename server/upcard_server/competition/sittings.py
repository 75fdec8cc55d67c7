"""Hands out the ladder's sittings a few at a time, so that a new version never waits long."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BuildFailed, is_ready
from upcard_server.competition import submissions
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.state import CompetitionState
from upcard_server.league import schedule
from upcard_server.league.schedule import Block, Pairing
from upcard_server.store.database import Database
from upcard_server.store.matches import stored_numbers
from upcard_server.workers.jobs import BuildJob, Done, Job, SittingJob, WorkerLost
from upcard_server.workers.recording import sitting_job

_PAUSE_SECONDS = 2
"""After a fault of ours, so that one which keeps coming back does not take the whole machine."""
_REBUILD_SECONDS = 60


def no_longer_builds(bot: Bot, words: str) -> str:
    """What the host is told when a bot has passed its check, and then fails to build."""
    return (
        f"{bot.name} passed its check, but does not build now. Install its toolchain, run "
        f"`upcard sandbox` and restart, or else disqualify it.\n{words}"
    )


class LadderSittings:
    """The ladder's matches that are scheduled and not yet stored."""

    def __init__(
        self, db: Database, competition: CompetitionState, local: bool, log: Callable[[str], None]
    ) -> None:
        self._db, self._state, self._local, self._log = db, competition, local, log
        self.ladder = Ladder(db, competition.ladder_id, competition.settings.ladder_matches)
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
        field = [
            self._bot(submissions.ladder_name(entrant, submission), submission.bundle)
            for entrant, submission in submissions.in_play(self._db)
        ]
        # One that had been written off may have been reinstated.
        self._bots |= {bot.name: replace(bot, problem=None) for bot in field if bot.problem}
        self.ladder.sync(field)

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

    def handle(self, job: Job, item: object) -> None:
        """Take in one piece of news, after its matches have been stored."""
        if isinstance(job, BuildJob) and isinstance(item, BuildFailed):
            self._write_off([job.bot], str(item))
            if self._bots[job.bot.name].problem is None:
                self._log(f"The ladder waits: {no_longer_builds(job.bot, str(item))}")
                self._resume_at = time.monotonic() + _REBUILD_SECONDS
        if not isinstance(item, Done):
            return
        del self._running[id(job)]
        if item.error:
            words = str(item.error) or repr(item.error)
            self._log(f"A sitting of the ladder will be played again: {words}")
            self._resume_at = time.monotonic() + _PAUSE_SECONDS
        if item.error and isinstance(job, SittingJob):
            if not isinstance(item.error, WorkerLost):
                self._write_off(job.bots, "it was out of play, and its sitting could not be run")
            left = [match for match in job.matches if not self._stored[match[0]]]
            if left:
                self._blocks.append(Block(Pairing(job.game, job.seats), left))

    def _write_off(self, bots: Iterable[Bot], problem: str) -> None:
        """Let those that are out of the ratings forfeit, so that nobody has to wait for them."""
        excluded = {entry.name for entry in self.ladder.plan.entries if entry.excluded}
        for bot in bots:
            if bot.name in excluded:
                self._bots[bot.name] = replace(bot, problem=problem)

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
            self._bots[name] = submissions.bot_of(self._db, self._state, bundle, name)
        return self._bots[name]
