"""Runs a competition from its opening to its final standings.

It keeps nothing that is not in the database, so whatever goes wrong, it can start afresh.
"""

from __future__ import annotations

import threading
import time
import traceback
from collections.abc import Callable

from upcard_server.bots.bot import Bot
from upcard_server.competition import entrants, state, submissions
from upcard_server.competition.checks import Checks
from upcard_server.competition.final import schedule_final
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.sittings import LadderSittings, no_longer_builds
from upcard_server.competition.state import CompetitionState
from upcard_server.errors import InputError
from upcard_server.league.runner import Runner, Stopped, Watcher
from upcard_server.results.standings import finalize
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, load_plan
from upcard_server.workers.check_job import CheckJob
from upcard_server.workers.pool import Pool, open_pool
from upcard_server.workers.recording import store_events

_POLL_SECONDS = 0.2
_REFRESH_SECONDS = 1.0
_RESTART_SECONDS = 5


class _FinalWatcher(Watcher):
    """Stops the final sooner than let a finalist forfeit for a build that once worked."""

    def __init__(self, plan: Plan) -> None:
        self._rated = {entry.name for entry in plan.entries if not entry.excluded}

    def build_failed(self, bot: Bot, words: str) -> None:
        if bot.name in self._rated:
            raise InputError(no_longer_builds(bot, words))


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
            if competition.final_id is None:
                ladder = self._play_ladder(pool, competition)
                finalize(self._db, ladder.plan)
                schedule_final(self._db, self._finalists(competition, ladder))
            self._play_final(pool, state.required(self._db))

    def _play_ladder(self, pool: Pool, competition: CompetitionState) -> Ladder:
        """Check submissions and play the ladder, until the deadline leaves nothing more to do."""
        checks = Checks(self._db, self._log)
        sittings = LadderSittings(self._db, competition, not self._remote, self._log)
        cut, refresh_at, closed, grow = competition.settings.final_cut, 0.0, False, True
        while not self._stop.is_set():
            fresh = time.monotonic() >= refresh_at
            if fresh:
                # In this order: whatever came in before the deadline is then among the waiting.
                closed = closed or self._has_closed()
                checks.refresh()
                sittings.refresh()
                self.healthy, refresh_at = True, time.monotonic() + _REFRESH_SECONDS
            while pool.busy < pool.size:
                # After the deadline, ratings matter only for the cut.
                grow = not closed or (cut is not None and not sittings.ladder.placed)
                job = checks.next_job(competition) or sittings.next_job(grow)
                if job is None:
                    break
                pool.submit(job)
            if fresh and closed and checks.idle and sittings.idle and pool.size:
                return sittings.ladder
            news = pool.events(_POLL_SECONDS)
            sittings.stored(store_events(self._db, news))
            for job, item in news:
                (checks if isinstance(job, CheckJob) else sittings).handle(job, item)
        store_events(self._db, pool.stop())
        raise Stopped

    def _has_closed(self) -> bool:
        if not state.required(self._db).sealed:
            return False
        # An upload that was let in at the last moment holds this lock until it is stored.
        with self._db.writing() as session:
            return state.locked(session)[1].sealed

    def _finalists(self, competition: CompetitionState, ladder: Ladder) -> list[Bot]:
        """The house bots, and the entrants who make the cut."""
        field = {entrant.name: (entrant, sent) for entrant, sent in submissions.in_play(self._db)}
        ranked = map(entrants.owner_of, ladder.best(len(ladder.plan.entries)))
        people = [name for name in ranked if name in field and not field[name][0].house]
        cut = people[competition.settings.final_cut or len(people) :]
        return [
            submissions.bot_of(self._db, competition, sent.bundle, name)
            for name, (_, sent) in field.items()
            if name not in cut
        ]

    def _play_final(self, pool: Pool, competition: CompetitionState) -> None:
        plan = load_plan(self._db, f"L{competition.final_id}")
        self._log(f"The final is under way: {len(plan.entries)} bots, {plan.size:,} matches.")
        self.healthy = True
        bots = [
            submissions.bot_of(self._db, competition, submissions.bundle_of(entry), entry.name)
            for entry in plan.entries
        ]
        Runner(self._db, pool, bots, _FinalWatcher(plan), self._stop).play(plan)
        finalize(self._db, plan)
        self._log("The final is over. `upcard host results` gives a row for every entrant.")
