"""Runs a competition from its opening to its final standings.

It keeps nothing that is not in the database, so whatever goes wrong, it can start afresh.
"""

from __future__ import annotations

import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from upcard_server.competition import challenges, state
from upcard_server.competition.challenge_sittings import ChallengeSittings
from upcard_server.competition.checks import Checks
from upcard_server.competition.entry_sittings import EntrySittings
from upcard_server.competition.field import Loader, VersionsInPlay
from upcard_server.competition.final import finalists, schedule_final
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.ladder_sittings import LadderSittings
from upcard_server.competition.state import CompetitionState
from upcard_server.errors import InputError
from upcard_server.league.dropped import DroppedMatches
from upcard_server.results.standings import finalize
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, abandon_league, plan_by_id, set_excluded
from upcard_server.text import count
from upcard_server.workers.dispatcher import Dispatcher, Stopped
from upcard_server.workers.pool import Pool, open_pool

_POLL_SECONDS = 0.2
_REFRESH_SECONDS = 1.0
_RESTART_SECONDS = 5
_LEAST_CHECKS = 2
"""How many may run beside a sitting, even with one job: a build may do nothing but sleep."""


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
                self._put_back_challenges()
                return
            except Exception as error:
                self.healthy = False
                words = str(error) if isinstance(error, InputError) else traceback.format_exc()
                self._log(f"Play has stopped, and starts again in {_RESTART_SECONDS} s: {words}")
                self._stop.wait(_RESTART_SECONDS)

    def _put_back_challenges(self) -> None:
        """So that a site without a director does not say that they are being played."""
        with suppress(InputError):
            queue = [challenge.league_id for challenge in challenges.unfinished(self._db)]
            challenges.mark(self._db, dict.fromkeys(queue, challenges.Status.QUEUED))

    def _direct(self) -> None:
        competition = state.required(self._db)
        if competition.phase == "finished":
            return
        loader = Loader(self._db, competition)
        if competition.final_id is None:
            with self._pool(max(self._jobs, _LEAST_CHECKS + 1)) as pool:
                ladder = self._play_ladder(pool, competition, loader)
            schedule_final(self._db, finalists(self._db, competition, ladder.best()))
        plan = plan_by_id(self._db, state.required(self._db).final_id or 0)
        self._log(f"The final is under way: {len(plan.entries)} bots, {plan.size:,} matches.")
        with self._pool(self._jobs) as pool:
            self._play_final(pool, plan, loader)
        self._log("The final is over. `upcard host results` gives a row for every entrant.")

    def _pool(self, size: int) -> Pool:
        return open_pool(self._db, size, self._remote, self._log)

    def _play_ladder(self, pool: Pool, competition: CompetitionState, loader: Loader) -> Ladder:
        """Check submissions and play the ladder, until the deadline leaves nothing more to do."""
        dispatcher = Dispatcher(self._db, pool, self._stop, self._log)
        ladder = Ladder(self._db, competition.ladder_id, competition.settings.ladder_matches)
        checks = Checks(self._db, competition, self._log)
        sittings = LadderSittings(self._db, ladder.plan, loader, dispatcher, 1, self._log)
        field = VersionsInPlay(self._db, loader, self._log)
        unrated = ChallengeSittings(self._db, loader, dispatcher, self._log)
        refresh_at, closed = 0.0, False
        while True:
            cores = pool.cores if self._remote else min(pool.cores, self._jobs)
            unrated.room = sittings.cores = cores
            if fresh := time.monotonic() >= refresh_at:
                # In this order: whatever came in before the deadline is then among the waiting.
                closed = closed or self._has_closed()
                checks.refresh()
                sittings.refresh()
                unrated.refresh(checks, sittings, closed=closed)
                ladder.sync(field.load(ladder.plan))
                # After the deadline, ratings matter only for the cut.
                ladder.placing_only = closed
                # Versions that come in a crowd are placed together, with far fewer processes.
                crowd = not self._remote and (checks.has_queue if closed else checks.is_rushed)
                wanted = not closed or competition.settings.final_cut
                sittings.growth = ladder if wanted and not crowd else None
                self.healthy, refresh_at = True, time.monotonic() + _REFRESH_SECONDS
            # Checks go first, but leave the ladder room. A remote pool's size includes a backlog.
            most_checks = pool.size // 2 if self._remote else pool.size - 1
            checks.most_running = max(most_checks, _LEAST_CHECKS)
            if not self._remote:
                sittings.most_running = max(self._jobs - len(dispatcher.running(checks)), 1)
            if dispatcher.step(checks, sittings, unrated):
                continue
            if not (fresh and closed and field.complete):
                self._stop.wait(_POLL_SECONDS)
            elif sittings.closing:
                checks.close()
                self._finish(ladder.plan, sittings.dropped)
                return ladder
            else:
                sittings.closing, refresh_at = True, 0.0

    def _play_final(self, pool: Pool, plan: Plan, loader: Loader) -> None:
        dispatcher = Dispatcher(self._db, pool, self._stop, self._log)
        sittings = EntrySittings(self._db, plan, loader, dispatcher, pool.size, self._log)
        sittings.refresh()
        # Somebody may have been disqualified while the finalists were being chosen.
        out = {e.position for e in plan.entries if not e.excluded and sittings.is_out(e.position)}
        set_excluded(self._db, plan.league.id, out, True)
        refresh_at = 0.0
        for closing in (False, True):
            sittings.closing = closing
            while dispatcher.step(sittings):
                self.healthy = not dispatcher.failing(sittings)
                if time.monotonic() >= refresh_at:
                    sittings.refresh()
                    refresh_at = time.monotonic() + _REFRESH_SECONDS
            sittings.refresh()
        self._finish(plan, sittings.dropped)

    def _finish(self, plan: Plan, dropped: DroppedMatches) -> None:
        """Matches that the game has dropped can never be played, so it ends without them."""
        played = finalize(self._db, plan).played
        if dropped.total:
            self._log(
                f"{plan.league.name} ends with {played:,} of {count(plan.size, 'match')}, since "
                f"the game has a fault. {dropped.tally} If an entrant has done that on purpose: "
                "upcard host disqualify ENTRANT"
            )
            abandon_league(self._db, plan.league.id)

    def _has_closed(self) -> bool:
        if not state.required(self._db).sealed:
            return False
        # An upload that was let in at the last moment holds this lock until it is stored.
        with self._db.writing() as session:
            return state.locked(session)[1].sealed
