"""Puts each waiting submission through `upcard check`, in the sandbox."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from upcard_server.bots.blame import NoRoom
from upcard_server.bots.leases import Leases
from upcard_server.check.step import CheckStep
from upcard_server.competition import submissions
from upcard_server.competition.state import CompetitionState
from upcard_server.errors import InputError
from upcard_server.referee.game_fault import GameFault
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseFailure
from upcard_server.store.models import Entrant, Submission
from upcard_server.text import printable
from upcard_server.workers.events import Event, Failure
from upcard_server.workers.jobs import CheckJob, Job
from upcard_server.workers.source import Source

PATIENCE_SECONDS = 600
"""How long a check that we break off is tried again, so that the host has time to act."""
SLOW_SECONDS = 120
"""The host is told of a check that takes longer."""
TURN_SECONDS = 60
"""Checks that have taken longer may not fill every slot while another entrant waits."""
_RUSH_SECONDS = 10
_DISQUALIFIED = CheckStep("entrant", False, "you were disqualified before this was checked")
_OUR_FAULT = CheckStep(
    "server",
    False,
    "the server could not check this submission, through no fault of yours",
    "Submit it again, and tell the host if it fails in the same way.",
)


class Checks(Source):
    """Hands out checks, and records how they end.

    Entrants take turns: each has one check under way at most, and whoever has gone longest without
    one is next. A disqualified entrant's are held, in case they are reinstated.

    If long checks fill every slot, the latest makes way, and starts again once nobody waits.
    """

    patience = PATIENCE_SECONDS

    def __init__(self, db: Database, competition: CompetitionState, log: Callable[[str], None]):
        self._db, self._competition, self._log = db, competition, log
        self._waiting: list[tuple[Entrant, Submission]] = []
        self._running: dict[Job, tuple[Entrant, Submission]] = {}
        self._leases: dict[int, Leases] = {}
        """By submission, on its files until its check is recorded."""
        self._last_turn: dict[int, float] = {}
        """By entrant, when their latest check ended."""
        self._last_end = -math.inf
        self._slow_at: dict[Job, float] = {}
        self._disqualified: set[int] = set()
        self._began: dict[Job, float] = {}
        self._making_way: set[Job] = set()

    @property
    def has_queue(self) -> bool:
        """Whether a check waits only for a free slot."""
        return bool(self._free())

    @property
    def is_rushed(self) -> bool:
        """Whether many wait, and that is not because some checks are stuck."""
        moving = time.monotonic() - self._last_end < _RUSH_SECONDS
        return moving and len(self._free()) > 2 * (self.most_running or 1)

    def refresh(self) -> None:
        """Look for new submissions and disqualifications."""
        running = {submission.id for _, submission in self._running.values()}
        self._disqualified = submissions.disqualified(self._db)
        self._waiting = [
            (entrant, submission)
            for entrant, submission in submissions.waiting(self._db)
            if submission.id not in running and not entrant.disqualified
        ]
        self._make_way()
        for job in [job for job, moment in self._slow_at.items() if moment <= time.monotonic()]:
            del self._slow_at[job]
            entrant, submission = self._running[job]
            if entrant.id not in self._disqualified:
                self._log(
                    f"The check of {submissions.ladder_name(entrant, submission)} is still going "
                    f"after {SLOW_SECONDS} s.\n{submissions.way_out(self._db, entrant)}"
                )

    def close(self) -> None:
        """The ladder is over, so what is held will never be checked."""
        for entrant, submission in submissions.waiting(self._db):
            if entrant.disqualified:
                submissions.record_check(self._db, submission.id, [_DISQUALIFIED])

    def next_job(self) -> Job | None:
        """What is not even a bot fails on the spot."""
        settings = self._competition.settings
        while turn := self._next_turn():
            entrant, submission = turn
            name = submissions.ladder_name(entrant, submission)
            try:
                with self._leases.setdefault(submission.id, Leases()).collecting():
                    bot = submissions.bot_to_check(
                        self._db, self._competition, submission.bundle, name
                    )
            except DatabaseFailure:
                raise
            except NoRoom as error:
                advice = submissions.way_out(self._db, entrant)
                raise NoRoom(f"{name} cannot be checked: {error}\n{advice}") from None
            except InputError as error:
                self._record(entrant, submission, [CheckStep("files", False, str(error))])
                continue
            if games := tuple(filter(bot.plays, settings.specs)):
                submissions.mark_checking(self._db, submission.id)
                job = CheckJob(bot, games, settings.move_time_ms, settings.reserve_ms)
                self._running[job] = entrant, submission
                self._slow_at[job] = time.monotonic() + SLOW_SECONDS
                return job
            bases = ", ".join(dict.fromkeys(game.base for game in settings.specs))
            fix = f"List one of {bases} under `games` in bot.toml."
            words = "the bot plays none of this competition's games"
            self._record(entrant, submission, [CheckStep("files", False, words, fix)])
        return None

    def holds(self, job: Job) -> bool:
        out = self._running[job][0].id in self._disqualified
        return out or (job in self._making_way and bool(self._free()))

    def ready(self, job: Job) -> Job:
        self._making_way.discard(job)
        self._began[job] = time.monotonic()
        return job

    def advice(self, job: Job, failure: Failure) -> str:
        return submissions.way_out(self._db, self._running[job][0])

    def done(self, job: Job, events: list[Event]) -> None:
        steps = [event for event in events if isinstance(event, CheckStep)]
        self._slow_at.pop(job, None)
        self._began.pop(job, None)
        self._making_way.discard(job)
        self._record(*self._running.pop(job), steps)

    def game_raised(self, job: Job, fault: GameFault) -> None:
        name = submissions.ladder_name(*self._running[job])
        words = printable(fault.error).replace("\n", "\n    ")
        self._log(f"A step in the check of {name} is skipped, since {words}")

    def give_up(self, job: Job, failure: Failure) -> None:
        name = submissions.ladder_name(*self._running[job])
        self._log(f"The check of {name} broke off, and is given up: {failure.message}")
        self.done(job, [_OUR_FAULT])

    def _make_way(self) -> None:
        """The earliest is never cut short, so that every check has an end."""
        going = [job for job in self._began if not self.holds(job)]
        if self._free() and self.most_running and len(going) >= max(self.most_running, 2):
            latest = max(going, key=lambda job: self._began[job])
            if time.monotonic() - self._began[latest] > TURN_SECONDS:
                self._making_way.add(latest)

    def _free(self) -> list[int]:
        """Where in `_waiting` those are whose entrants have no check under way."""
        busy = {entrant.id for entrant, _ in self._running.values()}
        return [n for n, (entrant, _) in enumerate(self._waiting) if entrant.id not in busy]

    def _next_turn(self) -> tuple[Entrant, Submission] | None:
        if not (free := self._free()):
            return None
        first = min(free, key=lambda n: self._last_turn.get(self._waiting[n][0].id, 0))
        return self._waiting.pop(first)

    def _record(self, entrant: Entrant, submission: Submission, steps: list[CheckStep]) -> None:
        self._leases.pop(submission.id).release()
        self._last_end = self._last_turn[entrant.id] = time.monotonic()
        problem = submissions.record_check(self._db, submission.id, steps)
        if problem and entrant.house:
            self._log(f"The house bot {entrant.name} failed its check, at {problem}")
