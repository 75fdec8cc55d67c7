"""Puts each waiting submission through `upcard check`, in the sandbox."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from upcard_server.competition import submissions
from upcard_server.competition.contest import Contest
from upcard_server.errors import InputError
from upcard_server.league.check.job import CheckJob
from upcard_server.league.check.step import Step
from upcard_server.league.jobs import Done, Job
from upcard_server.store.database import Database, DatabaseUnavailable
from upcard_server.store.tables import Entrant, Submission

_ATTEMPTS = 3
_OUR_FAULT = Step(
    "server",
    False,
    "the server could not check this submission, through no fault of yours",
    "Submit it again, and tell the host if it fails in the same way.",
)


class Checks:
    """Hands out checks, oldest first, and records how they end."""

    def __init__(self, db: Database, say: Callable[[str], None]) -> None:
        self._db, self._say = db, say
        self._waiting: list[tuple[Entrant, Submission]] = []
        self._running: dict[int, tuple[int, list[Step]]] = {}
        """By the job's identity: the submission's id, and the steps so far."""
        self._errors: Counter[int] = Counter()

    @property
    def idle(self) -> bool:
        """Whether no submission was waiting at the last `refresh`, and no check is under way."""
        return not self._waiting and not self._running

    def refresh(self) -> None:
        """Look for new submissions."""
        running = {submission_id for submission_id, _ in self._running.values()}
        self._waiting = [row for row in submissions.waiting(self._db) if row[1].id not in running]

    def next_job(self, contest: Contest) -> Job | None:
        """The next check, if there is one. What is not even a bot fails on the spot."""
        settings = contest.settings
        while self._waiting:
            entrant, submission = self._waiting.pop(0)
            name = submissions.ladder_name(entrant, submission)
            try:
                bot = submissions.bot_of(self._db, contest, submission.bundle, name)
            except DatabaseUnavailable:
                raise
            except InputError as error:
                submissions.record_check(
                    self._db, submission.id, [Step("files", False, str(error))]
                )
                continue
            games = tuple(filter(bot.plays, settings.games))
            if not games:
                fix = f"List one of {', '.join(settings.games)} under `games` in bot.toml."
                step = Step("files", False, "the bot plays none of this competition's games", fix)
                submissions.record_check(self._db, submission.id, [step])
                continue
            submissions.mark_checking(self._db, submission.id)
            job = CheckJob(bot, games, settings.move_time_ms, settings.reserve_ms)
            self._running[id(job)] = submission.id, []
            return job
        return None

    def hear(self, job: Job, item: object) -> None:
        """Take in one piece of a check's news."""
        submission_id, steps = self._running[id(job)]
        if isinstance(item, Step):
            steps.append(item)
        elif isinstance(item, Done):
            del self._running[id(job)]
            if item.error is None:
                submissions.record_check(self._db, submission_id, steps)
                return
            self._say(f"The check of submission {submission_id} broke off: {item.error!r}")
            self._errors[submission_id] += 1
            if self._errors[submission_id] == _ATTEMPTS:
                submissions.record_check(self._db, submission_id, [_OUR_FAULT])
