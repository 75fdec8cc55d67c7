"""The sittings of the ladder or the final, where one entrant's trouble holds up only their own."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from upcard_server.bots.bot import Bot
from upcard_server.competition import submissions
from upcard_server.competition.field import Loader, unloaded
from upcard_server.league.dropped import DroppedMatches
from upcard_server.league.sittings import Sittings
from upcard_server.referee.game_fault import GameFault
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Entrant, Submission
from upcard_server.text import printable
from upcard_server.workers.dispatcher import Dispatcher
from upcard_server.workers.events import Event, Failure
from upcard_server.workers.jobs import Job, SittingJob, bots_of, sittings_of

_DISQUALIFIED = "its entrant was disqualified before this match was played"


class EntrySittings(Sittings):
    """Loads a bot only as its sitting starts, and holds the sittings of the disqualified."""

    # These bots have passed their checks, so it is for the host to mend a failure.
    patience = math.inf

    def __init__(
        self,
        db: Database,
        plan: Plan,
        loader: Loader,
        dispatcher: Dispatcher,
        jobs: int,
        log: Callable[[str], None],
    ) -> None:
        super().__init__(db, plan, unloaded, jobs)
        self._loader, self._dispatcher, self._log = loader, dispatcher, log
        self._dropped_in: dict[int, DroppedMatches] = {}
        """By the first match of each sitting that is under way."""
        self._origins: dict[int, tuple[Entrant, Submission]] = {}
        self._disqualified: set[int] = set()
        self.closing = False
        """Whether nothing else is left, so that the disqualified forfeit what was held."""

    def refresh(self) -> None:
        """Look for disqualifications."""
        self._disqualified = submissions.disqualified(self._db)

    def is_out(self, position: int) -> bool:
        """Whether this entry's entrant is disqualified."""
        return bool(self._disqualified) and self._origin(position)[0].id in self._disqualified

    def next_job(self) -> Job | None:
        if self._plan.league.finished_at:
            return None
        # A sitting that only waits must not keep the opponent in it from getting others.
        running = (each for job in self._dispatcher.running(self) for each in sittings_of(job))
        self._busy = Counter(position for job in running for position in job.positions)
        return super().next_job()

    def game_raised(self, job: Job, fault: GameFault) -> None:
        """An entrant may be bringing it about, so it stops no other match."""
        assert isinstance(job, SittingJob)
        self.dropped.add(job, fault)
        dropped = self._dropped_in.setdefault(job.matches[0][0], DroppedMatches())
        dropped.add(job, fault)
        if dropped.total == 1:
            # Indented, so that no move can pass for a line of ours.
            words = printable(dropped.first).replace("\n", "\n    ")
            self._log(f"A match of {self._plan.league.name} is dropped, since {words}")

    def done(self, job: Job, events: list[Event]) -> None:
        assert isinstance(job, SittingJob)
        super().done(job, events)
        if dropped := self._dropped_in.pop(job.matches[0][0], None):
            names = " against ".join(bot.name for bot in bots_of(job))
            self._log(f"The game raised in a sitting of {names}. {dropped.tally}")

    def holds(self, job: Job) -> bool:
        assert isinstance(job, SittingJob)
        return not self.closing and any(map(self.is_out, job.positions))

    def ready(self, job: Job) -> Job:
        assert isinstance(job, SittingJob)
        first, second = map(self._loaded, job.positions, bots_of(job))
        return replace(job, seats=(first, second))

    def advice(self, job: Job, failure: Failure) -> str:
        assert isinstance(job, SittingJob)
        return "\n".join(
            submissions.way_out(self._db, self._origin(position)[0])
            for position, bot in zip(job.positions, bots_of(job), strict=True)
            if failure.bot in (None, bot.name)
        )

    def _loaded(self, position: int, bot: Bot) -> Bot:
        if self.is_out(position):
            return replace(bot, problem=_DISQUALIFIED)
        return bot if bot.problem else self._loader.load(self._origin(position)[1], bot.name)

    def _origin(self, position: int) -> tuple[Entrant, Submission]:
        if position not in self._origins:
            submission_id = self._plan.entries[position].submission_id or 0
            self._origins[position] = submissions.with_entrant(self._db, submission_id)
        return self._origins[position]
