"""Runs a competition from its opening to its final standings.

It keeps nothing that is not in the database, so whatever goes wrong, it can start afresh.
"""

from __future__ import annotations

import math
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache, partial

from upcard_server.bots.bot import Bot
from upcard_server.competition import state, submissions
from upcard_server.competition.checks import Checks
from upcard_server.competition.final import finalists, schedule_final
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.state import CompetitionState
from upcard_server.errors import InputError
from upcard_server.league.sittings import Sittings
from upcard_server.results.standings import finalize
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, plan_by_id
from upcard_server.workers.dispatcher import Dispatcher, Stopped
from upcard_server.workers.pool import open_pool

_POLL_SECONDS = 0.2
_REFRESH_SECONDS = 1.0
_RESTART_SECONDS = 5


class Director:
    """Works in a thread of its own while it is entered. `log` is told what the host should know."""

    def __init__(self, db: Database, jobs: int, remote: bool, log: Callable[[str], None]) -> None:
        self._db, self._jobs, self._remote, self._log = db, jobs, remote, log
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="director")
        self.healthy = True
        """False from a failure until it is at work again."""

    def __enter__(self) -> Director:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                self._direct()
                self.healthy = True
                return
            except Stopped:
                return
            except Exception as error:
                self.healthy = False
                words = str(error) if isinstance(error, InputError) else traceback.format_exc()
                self._log(f"Play has stopped, and starts again in {_RESTART_SECONDS} s: {words}")
                self._stop.wait(_RESTART_SECONDS)

    def _direct(self) -> None:
        competition = state.required(self._db)
        if competition.phase == "finished":
            return
        with open_pool(self._db, self._jobs, self._remote, self._log) as pool:
            dispatcher = Dispatcher(self._db, pool, self._stop, self._log)
            if competition.final_id is None:
                ladder = self._play_ladder(dispatcher, competition)
                finalize(self._db, ladder.plan)
                schedule_final(self._db, finalists(self._db, competition, ladder.best()))
            plan = plan_by_id(self._db, state.required(self._db).final_id or 0)
            self._log(f"The final is under way: {len(plan.entries)} bots, {plan.size:,} matches.")
            sittings = self._sittings(competition, plan, pool.size)
            while dispatcher.step(sittings):
                self.healthy = not dispatcher.failing(sittings)
        finalize(self._db, plan)
        self._log("The final is over. `upcard host results` gives a row for every entrant.")

    def _sittings(self, competition: CompetitionState, plan: Plan, jobs: int) -> Sittings:
        @cache
        def bot_at(position: int) -> Bot:
            return submissions.bot_of_entry(self._db, competition, plan.entries[position])

        sittings = Sittings(self._db, plan, lambda entry: bot_at(entry.position), jobs)
        # These bots have passed their checks, so it is for the host to mend a failure.
        sittings.patience = math.inf
        return sittings

    def _play_ladder(self, dispatcher: Dispatcher, competition: CompetitionState) -> Ladder:
        """Check submissions and play the ladder, until the deadline leaves nothing more to do."""
        ladder = Ladder(self._db, competition.ladder_id, competition.settings.ladder_matches)
        checks = Checks(self._db, competition, self._log)
        sittings = self._sittings(competition, ladder.plan, 1)
        # A ladder runs for weeks, so one bad minute must not cost a bot all its later matches.
        sittings.max_slow_starts = None
        bot_of = cache(partial(submissions.bot_of, self._db, competition))
        refresh_at, closed = 0.0, False
        while True:
            if fresh := time.monotonic() >= refresh_at:
                # In this order: whatever came in before the deadline is then among the waiting.
                closed = closed or self._has_closed()
                checks.refresh()
                ladder.sync(
                    {
                        sent.id: bot_of(sent.bundle, submissions.ladder_name(entrant, sent))
                        for entrant, sent in submissions.in_play(self._db)
                    }
                )
                # After the deadline, ratings matter only for the cut.
                ladder.placing_only = closed
                sittings.growth = ladder if not closed or competition.settings.final_cut else None
                self.healthy, refresh_at = True, time.monotonic() + _REFRESH_SECONDS
            if not dispatcher.step(checks, sittings):
                if fresh and closed:
                    return ladder
                self._stop.wait(_POLL_SECONDS)

    def _has_closed(self) -> bool:
        if not state.required(self._db).sealed:
            return False
        # An upload that was let in at the last moment holds this lock until it is stored.
        with self._db.writing() as session:
            return state.locked(session)[1].sealed
