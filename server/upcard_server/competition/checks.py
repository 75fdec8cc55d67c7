"""Puts each waiting submission through `upcard check`, in the sandbox."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from upcard_server.bots.archive import NoRoom
from upcard_server.check.step import CheckStep
from upcard_server.competition import submissions
from upcard_server.competition.state import CompetitionState
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.models import Entrant, Submission
from upcard_server.workers.check_job import CheckJob
from upcard_server.workers.jobs import Done, Job

PATIENCE_SECONDS = 600
"""How long a check that we break off is tried again, so that the host has time to act."""
_LONGEST_PAUSE = 60
_OUR_FAULT = CheckStep(
    "server",
    False,
    "the server could not check this submission, through no fault of yours",
    "Submit it again, and tell the host if it fails in the same way.",
)


@dataclass
class _Check:
    entrant: Entrant
    submission: Submission
    steps: list[CheckStep] = field(default_factory=list)
    failing_since: float | None = None
    not_before: float = 0.0

    @property
    def name(self) -> str:
        return submissions.ladder_name(self.entrant, self.submission)


class Checks:
    """Hands out checks, oldest first, and records how they end."""

    def __init__(self, db: Database, log: Callable[[str], None]) -> None:
        self._db, self._log = db, log
        self._waiting: dict[int, _Check] = {}
        """By the submission's id."""
        self._running: dict[int, _Check] = {}
        """By the job's identity."""

    @property
    def idle(self) -> bool:
        """Whether no submission was waiting at the last `refresh`, and no check is under way."""
        return not self._waiting and not self._running

    def refresh(self) -> None:
        """Look for new submissions."""
        running = {check.submission.id for check in self._running.values()}
        self._waiting = {
            submission.id: self._waiting.get(submission.id) or _Check(entrant, submission)
            for entrant, submission in submissions.waiting(self._db)
            if submission.id not in running
        }

    def next_job(self, competition: CompetitionState) -> Job | None:
        """The next check, if there is one. What is not even a bot fails on the spot."""
        settings, moment = competition.settings, time.monotonic()
        for check in [check for check in self._waiting.values() if check.not_before <= moment]:
            del self._waiting[check.submission.id]
            try:
                bot = submissions.bot_of(self._db, competition, check.submission.bundle, check.name)
            except (DatabaseUnavailable, NoRoom):
                raise
            except InputError as error:
                self._record(check, [CheckStep("files", False, str(error))])
                continue
            games = tuple(filter(bot.plays, settings.games))
            if not games:
                fix = f"List one of {', '.join(settings.games)} under `games` in bot.toml."
                words = "the bot plays none of this competition's games"
                self._record(check, [CheckStep("files", False, words, fix)])
                continue
            submissions.mark_checking(self._db, check.submission.id)
            job = CheckJob(bot, games, settings.move_time_ms, settings.reserve_ms)
            self._running[id(job)] = check
            return job
        return None

    def handle(self, job: Job, item: object) -> None:
        """Take in one piece of a check's news."""
        if isinstance(item, CheckStep):
            self._running[id(job)].steps.append(item)
        elif isinstance(item, Done):
            check = self._running.pop(id(job))
            if item.error is None:
                self._record(check, check.steps)
            else:
                self._broke_off(check, item.error)

    def _broke_off(self, check: _Check, error: BaseException) -> None:
        moment = time.monotonic()
        check.failing_since = check.failing_since or moment
        failing = moment - check.failing_since
        give_up = failing >= PATIENCE_SECONDS
        then = "is given up" if give_up else "will be tried again"
        self._log(f"The check of {check.name} broke off, and {then}: {str(error) or repr(error)}")
        if give_up:
            self._record(check, [_OUR_FAULT])
        else:
            check.steps, check.not_before = [], moment + min(1 + failing, _LONGEST_PAUSE)
            self._waiting[check.submission.id] = check

    def _record(self, check: _Check, steps: Sequence[CheckStep]) -> None:
        problem = submissions.record_check(self._db, check.submission.id, steps)
        if problem and check.entrant.house:
            self._log(f"The house bot {check.entrant.name} failed its check, at {problem}")
