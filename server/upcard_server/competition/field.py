"""Loads the bots that are in play, each apart from the others."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.bots.leases import Leases
from upcard_server.competition import submissions
from upcard_server.competition.state import CompetitionState
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseFailure
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Entrant, Entry, Submission
from upcard_server.workers.events import Failure
from upcard_server.workers.source import NotReady

RETRY_SECONDS = 30
MOST_KEPT_LOADED = 600
"""In a larger field, a bot that is on the ladder is loaded again only for its next sitting."""


def unloaded(entry: Entry) -> Bot:
    """What is known of an entry's bot without its files."""
    return Bot(entry.name, entry.version, entry.source, Path(), "", Path(), tuple(entry.games))


class Loader:
    """Unpacks the submissions that have passed: once, and again if the cache has been cleared."""

    def __init__(self, db: Database, competition: CompetitionState) -> None:
        self._db, self._competition = db, competition
        self._bots: dict[int, Bot] = {}
        self._leases: dict[int, Leases] = {}

    def load(self, submission: Submission, name: str) -> Bot:
        """The bot, under this name. Raises `NotReady`."""
        bot = self._bots.get(submission.id)
        if not (bot and bot.folder and bot.folder.is_dir()):
            try:
                with self._leases.setdefault(submission.id, Leases()).collecting():
                    bot = submissions.bot_of(self._db, self._competition, submission.bundle, name)
            except DatabaseFailure:
                raise
            except InputError as error:
                words = f"{name} passed its check, but cannot be loaded now: {error}"
                raise NotReady(Failure("input", words, name)) from None
            self._bots[submission.id] = bot
        return replace(bot, name=name)

    def keep_only(self, submission_ids: Collection[int]) -> None:
        """Let the cache evict the others' files, once no job is using them."""
        for gone in self._leases.keys() - submission_ids:
            self._leases.pop(gone).release()
            self._bots.pop(gone, None)


class VersionsInPlay:
    """Each entrant's version in play. `log` is told of those that cannot be loaded."""

    def __init__(self, db: Database, loader: Loader, log: Callable[[str], None]) -> None:
        self._db, self._loader, self._log = db, loader, log
        self._retry_at: dict[int, float] = {}
        self._entered: dict[int | None, Bot] = {}
        """The ladder's entries, by their submissions' ids."""
        self.complete = True
        """Whether the last `load` loaded them all."""

    def load(self, ladder: Plan) -> dict[int, Bot]:
        """The bots, by their submissions' ids. One that fails keeps its place, if it has one."""
        for entry in ladder.entries[len(self._entered) :]:
            self._entered[entry.submission_id] = unloaded(entry)
        ids = submissions.ids_in_play(self._db)
        if len(ids) <= MOST_KEPT_LOADED:
            bots, wanted = {}, submissions.in_play(self._db)
        else:
            bots = {sent: self._entered[sent] for sent in ids if sent in self._entered}
            wanted = [submissions.with_entrant(self._db, sent) for sent in ids if sent not in bots]
        self.complete = True
        for entrant, sent in wanted:
            if bot := self._tried(entrant, sent):
                bots[sent.id] = bot
                continue
            self.complete = False
            if sent.id in self._entered:
                bots[sent.id] = self._entered[sent.id]
        self._loader.keep_only(bots)
        return bots

    def _tried(self, entrant: Entrant, sent: Submission) -> Bot | None:
        if time.monotonic() < self._retry_at.get(sent.id, 0):
            return None
        try:
            return self._loader.load(sent, submissions.ladder_name(entrant, sent))
        except NotReady as error:
            self._retry_at[sent.id] = time.monotonic() + RETRY_SECONDS
            self._log(f"{error}\n{submissions.way_out(self._db, entrant)}")
            return None
