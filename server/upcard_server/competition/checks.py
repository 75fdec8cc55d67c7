"""Puts each waiting submission through `upcard check`, in the sandbox."""

from __future__ import annotations

from collections.abc import Callable

from upcard_server.bots.archive import NoRoom
from upcard_server.check.step import CheckStep
from upcard_server.competition import submissions
from upcard_server.competition.state import CompetitionState
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.models import Entrant, Submission
from upcard_server.workers.dispatcher import Source
from upcard_server.workers.events import Event, Failure
from upcard_server.workers.jobs import CheckJob, Job

PATIENCE_SECONDS = 600
"""How long a check that we break off is tried again, so that the host has time to act."""
_OUR_FAULT = CheckStep(
    "server",
    False,
    "the server could not check this submission, through no fault of yours",
    "Submit it again, and tell the host if it fails in the same way.",
)


class Checks(Source):
    """Hands out checks, oldest first, and records how they end."""

    patience = PATIENCE_SECONDS

    def __init__(self, db: Database, competition: CompetitionState, log: Callable[[str], None]):
        self._db, self._competition, self._log = db, competition, log
        self._waiting: list[tuple[Entrant, Submission]] = []
        self._running: dict[Job, tuple[Entrant, Submission]] = {}

    def refresh(self) -> None:
        """Look for new submissions."""
        running = {submission.id for _, submission in self._running.values()}
        self._waiting = [
            each for each in submissions.waiting(self._db) if each[1].id not in running
        ]

    def next_job(self) -> Job | None:
        """What is not even a bot fails on the spot."""
        settings = self._competition.settings
        while self._waiting:
            entrant, submission = self._waiting.pop(0)
            name = submissions.ladder_name(entrant, submission)
            try:
                bot = submissions.bot_of(self._db, self._competition, submission.bundle, name)
            except (DatabaseUnavailable, NoRoom):
                raise
            except InputError as error:
                self._record(entrant, submission, [CheckStep("files", False, str(error))])
                continue
            if games := tuple(filter(bot.plays, settings.games)):
                submissions.mark_checking(self._db, submission.id)
                job = CheckJob(bot, games, settings.move_time_ms, settings.reserve_ms)
                self._running[job] = entrant, submission
                return job
            fix = f"List one of {', '.join(settings.games)} under `games` in bot.toml."
            words = "the bot plays none of this competition's games"
            self._record(entrant, submission, [CheckStep("files", False, words, fix)])
        return None

    def done(self, job: Job, events: list[Event]) -> None:
        steps = [event for event in events if isinstance(event, CheckStep)]
        self._record(*self._running.pop(job), steps)

    def give_up(self, job: Job, failure: Failure) -> None:
        name = submissions.ladder_name(*self._running[job])
        self._log(f"The check of {name} broke off, and is given up: {failure.message}")
        self.done(job, [_OUR_FAULT])

    def _record(self, entrant: Entrant, submission: Submission, steps: list[CheckStep]) -> None:
        problem = submissions.record_check(self._db, submission.id, steps)
        if problem and entrant.house:
            self._log(f"The house bot {entrant.name} failed its check, at {problem}")
