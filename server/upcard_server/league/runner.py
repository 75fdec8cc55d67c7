"""Plays a league or a duel to its end: first the builds, then the sittings."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from upcard_server.bots.bot import Bot
from upcard_server.bots.prepare import is_ready
from upcard_server.league.dropped import DroppedMatches
from upcard_server.league.sittings import Growth, Sittings
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import has_played
from upcard_server.workers.dispatcher import Dispatcher
from upcard_server.workers.events import BuildFailure, Event, Failure
from upcard_server.workers.jobs import BuildJob, Job
from upcard_server.workers.pool import Pool
from upcard_server.workers.source import Source


class Watcher(Protocol):
    """Is told how a run is going."""

    def log(self, words: str) -> None:
        """Something that whoever started it should know."""

    def progress(self, played: int, scheduled: int) -> None:
        """More matches have been stored."""


class _Builds(Source):
    """Builds each bot that needs it. One that cannot be built forfeits its matches.

    That is, unless it has played: its build has then left the cache, and its first sitting stops
    the league with the reason.
    """

    def __init__(
        self, bots: Sequence[Bot | None], watcher: Watcher, played: Callable[[str], bool]
    ) -> None:
        self.bots = {bot.name: bot for bot in bots if bot}
        # One build serves all of a bot's values.
        self._entries: dict[tuple[str, str], list[Bot]] = {}
        for bot in self.bots.values():
            self._entries.setdefault((bot.family, bot.version), []).append(bot)
        plain = (replace(own[0], name=own[0].family) for own in self._entries.values())
        # All at once, so that each has its leases before any build makes room in the cache.
        self._cold = iter([bot for bot in plain if not is_ready(bot)])
        self._watcher, self._played = watcher, played

    def next_job(self) -> Job | None:
        bot = next(self._cold, None)
        if bot and bot.build:
            self._watcher.log(f"Building {bot.name} ...")
        return BuildJob(bot) if bot else None

    def done(self, job: Job, events: list[Event]) -> None:
        assert isinstance(job, BuildJob)
        own = self._entries[job.bot.name, job.bot.version]
        for event in events:
            if isinstance(event, BuildFailure) and not any(self._played(bot.name) for bot in own):
                for bot in own:
                    self.bots[bot.name] = replace(bot, problem=event.detail)
                self._watcher.log(f"{event.bot} forfeits its matches: {event.detail}")

    def give_up(self, job: Job, failure: Failure) -> None:
        # A bot that has changed is found out again by its first sitting, and the others play on.
        if failure.kind != "changed":
            raise failure.error()


def play(
    db: Database,
    pool: Pool,
    plan: Plan,
    bots: Sequence[Bot | None],
    growth: Growth | None,
    watcher: Watcher,
    stop: threading.Event,
) -> DroppedMatches:
    """Play every match that is missing, and give those that the game dropped.

    An entry with nothing left to play needs no bot.
    """
    positions = {entry.name: entry.position for entry in plan.entries}
    builds = _Builds(bots, watcher, lambda name: has_played(db, plan.league.id, positions[name]))
    dispatcher = Dispatcher(db, pool, stop, watcher.log)
    dispatcher.run(builds)
    sittings = Sittings(
        db, plan, lambda entry: builds.bots[entry.name], pool.size, growth, watcher.progress
    )
    sittings.stored(0)
    while dispatcher.step(sittings):
        # Remote workers come and go, and each new stage should be shared among them all.
        sittings.jobs = pool.size
    for failure in sittings.changed.values():
        raise failure.error()
    return sittings.dropped
