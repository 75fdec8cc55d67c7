"""A league's unplayed matches, as a source of jobs. It is the one place where a league grows."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from upcard_server.bots.bot import Bot
from upcard_server.errors import InputError
from upcard_server.league import schedule
from upcard_server.league.dropped import DroppedMatches
from upcard_server.league.schedule import Block
from upcard_server.league.shares import shares
from upcard_server.league.terms import terms_of
from upcard_server.referee.game_fault import GameFault
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.leagues import Plan, extend_league, is_abandoned
from upcard_server.store.matches import stored_numbers
from upcard_server.store.models import Entry, Stage
from upcard_server.workers.events import Event, Failure
from upcard_server.workers.jobs import Job, SittingJob
from upcard_server.workers.source import Source

MAX_DROPPED_IN_A_ROW = 100
"""A game that drops this many matches, with no result in between, gets no more sittings."""


class Growth(Protocol):
    """What makes a league go on: a precision to reach, a duel's test, or a ladder."""

    def next_stage(self, busy: Counter[int]) -> Stage | list[Stage] | None:
        """The stage or stages to add, if any just now.

        `busy` counts each entry's unfinished sittings.
        """


class Sittings(Source):
    """Hands out what is scheduled, in blocks for `jobs` workers, and then asks `growth` for more.

    On fresh decks, each sitting comes with companions, which share its processes.
    `plan` grows in place. `progress` is told how many matches are stored, and how many scheduled.
    """

    def __init__(
        self,
        db: Database,
        plan: Plan,
        bot_of: Callable[[Entry], Bot],
        jobs: int,
        growth: Growth | None = None,
        progress: Callable[[int, int], None] = lambda played, scheduled: None,
    ) -> None:
        self._db, self._plan, self._bot_of, self.jobs = db, plan, bot_of, jobs
        self.growth, self._progress = growth, progress
        self._stored_before = stored_numbers(db, plan.league.id, plan.size)
        self._played = self._stored_before.count(1)
        self._shares = self._shared_out(plan)
        self._share: deque[Block] = deque()
        self._busy: Counter[int] = Counter()
        self.changed: dict[str | None, Failure] = {}
        """By name, the bots that were edited in mid-play. The others play on without them."""
        self.dropped = DroppedMatches()
        self._in_a_row: Counter[str] = Counter()
        self._hopeless: set[str] = set()

    def next_job(self) -> Job | None:
        while True:
            if job := self._next_in_share():
                return job
            self._share.extend(next(self._shares, ()))
            if not self._share and not self._grow():
                return None

    def companions(self) -> list[SittingJob]:
        return list(iter(self._next_in_share, None))

    def _shared_out(self, plan: Plan) -> Iterator[list[Block]]:
        blocks = schedule.blocks(plan, self._stored_before, self.jobs)
        if plan.league.options.decks == "fresh":
            return shares(blocks, self._shares_of_a_game(len(plan.stages)))
        # Every pairing is dealt a round's decks, so a process can be in only one sitting.
        return ([block] for block in blocks)

    def _shares_of_a_game(self, stages: int) -> int:
        return self.jobs

    def _next_in_share(self) -> SittingJob | None:
        league = self._plan.league
        while self._share:
            (game, positions), matches = self._share.popleft()
            if self._in_a_row[game] >= MAX_DROPPED_IN_A_ROW:
                self._hopeless.add(game)
            if game in self._hopeless:
                continue
            first, second = (self._bot_of(self._plan.entries[bot]) for bot in positions)
            if first.name not in self.changed and second.name not in self.changed:
                self._busy.update(positions)
                terms = terms_of(self._plan, game, matches[0][0], positions)
                tables = league.options.tables
                return SittingJob(terms, (first, second), matches, tables, league.id, positions)
        return None

    def done(self, job: Job, events: list[Event]) -> None:
        assert isinstance(job, SittingJob)
        self._busy -= Counter(job.positions)

    def stored(self, matches: int) -> None:
        league = self._plan.league
        # Remote workers play on through an outage, and both reads come again with their next match.
        with suppress(DatabaseUnavailable):
            if is_abandoned(self._db, league.id):
                raise InputError(f"{league.name} has been abandoned, so play has stopped.")
        self._played += matches
        self._in_a_row.clear()
        with suppress(DatabaseUnavailable):
            self._progress(self._played, len(self._stored_before) - 1)

    def game_raised(self, job: Job, fault: GameFault) -> None:
        assert isinstance(job, SittingJob)
        self.dropped.add(job, fault)
        self._in_a_row[job.terms.game.name] += 1
        # A precision and a duel each wait for every match that is scheduled.
        self.growth = None

    def give_up(self, job: Job, failure: Failure) -> None:
        if failure.kind != "changed":
            raise failure.error()
        self.changed[failure.bot] = failure
        self.done(job, [])

    def _grow(self) -> bool:
        if stages := self._new_stages():
            self._stored_before += bytes(sum(stage.size for stage in stages))
            self._shares = self._shared_out(replace(self._plan, stages=stages))
        return bool(stages)

    def _new_stages(self) -> list[Stage]:
        """Store those that `growth` has now."""
        more = self.growth.next_stage(self._busy) if self.growth and not self.changed else None
        stages = [more] if isinstance(more, Stage) else more
        return stages if stages and extend_league(self._db, self._plan, stages) else []
