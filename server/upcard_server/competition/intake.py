"""Takes uploads in: who may submit, when and how much."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

from sqlmodel import Session

from upcard.plugins.values import ANY
from upcard_server.bots.bot import Bot
from upcard_server.bots.bundle import pack
from upcard_server.competition.arrivals import arrival
from upcard_server.competition.entrants import by_name, entrant_name, name_key
from upcard_server.competition.refusal import Refused
from upcard_server.competition.state import CompetitionState, locked, required
from upcard_server.competition.submissions import PENDING, newest_first
from upcard_server.errors import InputError
from upcard_server.store.bundles import add_bundle, bundle_hash
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseFailure
from upcard_server.store.models import Entrant, Submission, now
from upcard_server.text import count

MAX_SUBMISSIONS = 200
"""For each entrant."""
MAX_WAITING = 3
PATIENCE_SECONDS = 120
"""For how long after its arrival an upload is offered to a database that is failing."""
_RETRY_SECONDS = 0.5


class Upload(Protocol):
    """An archive, or what makes one when its turn comes."""

    def read(self) -> bytes:
        """All of it."""

    def close(self) -> None:
        """Free what holds it."""


class UploadQueue:
    """Stores uploads in the order of their arrival, with one in memory at a time.

    `hosting` says that this process runs the competition, and so can make the final wait.
    """

    def __init__(self, db: Database, hosting: bool) -> None:
        self._db, self._hosting = db, hosting
        self._thread = ThreadPoolExecutor(1, "uploads")

    def add(self, entrant_id: int, file: Upload, seen: int | None = None) -> Future[Submission]:
        """Submit a zip that has just arrived in full, and then close it."""
        held = ExitStack()
        held.enter_context(closing(file))
        arrived = held.enter_context(arrival()) if self._hosting else now()
        until = time.monotonic() + PATIENCE_SECONDS
        stored = self._thread.submit(self._store, entrant_id, file, arrived, seen, until)
        stored.add_done_callback(lambda _: held.close())
        return stored

    def close(self) -> None:
        """Wait until all that have arrived are stored."""
        self._thread.shutdown()

    def _store(
        self, entrant_id: int, file: Upload, arrived: datetime, seen: int | None, until: float
    ) -> Submission:
        data, tried = file.read(), False
        while True:
            try:
                stored = self._stored(entrant_id, arrived) if tried else None
                return stored or submit(self._db, entrant_id, data, arrived, seen)
            except DatabaseFailure:
                if time.monotonic() >= until:
                    raise
                tried = True
                time.sleep(_RETRY_SECONDS)

    def _stored(self, entrant_id: int, arrived: datetime) -> Submission | None:
        """An outage can hide that a try was committed. The lock waits for one still open."""
        with self._db.writing() as session:
            locked(session)
            earlier = newest_first(session, entrant_id)
            return next((sent for sent in earlier if sent.submitted_at == arrived), None)


def may_submit(db: Database, entrant_id: int, seen: int | None = None) -> None:
    """Raise `Refused` if an upload would be, so that it need not be read. `seen` is `submit`'s."""
    competition = required(db)
    with db.reading() as session:
        try:
            _check_allowed(session, competition, entrant_id)
        except Refused:
            # The first click may have used the last upload that was allowed.
            if not _unseen(session, entrant_id, seen):
                raise


def submit(
    db: Database,
    entrant_id: int,
    data: bytes,
    arrived: datetime | None = None,
    seen: int | None = None,
) -> Submission:
    """Store a zip and queue its check. It counts as made when it `arrived` in full, or else now.

    `seen` is how many versions the sender knew of. If the newest came after those and is this very
    zip, it has been sent twice, and is not stored again.
    """
    with db.writing() as session:
        # Under the lock, so that the final cannot start between the check and the storing.
        _, competition = locked(session)
        newest = _unseen(session, entrant_id, seen)
        if newest and newest.bundle == bundle_hash(data):
            return newest
        _check_allowed(session, competition, entrant_id, arrived)
        limit = competition.settings.upload_mb
        if len(data) > limit * 10**6:
            raise Refused("too_large", f"an upload may be at most {limit} MB. Leave more out.")
        if not data:
            raise Refused("invalid", "the upload is empty. Send a zip of your bot's folder.")
        submission = _add(session, entrant_id, data)
        submission.submitted_at = arrived or submission.submitted_at
        return submission


def enter_house_bots(db: Database, bots: Sequence[Bot]) -> None:
    """Submit each that is new or has changed, while the ladder is still open."""
    if not any(game.plugin for game in required(db).settings.specs):
        # The first release's zips did not say "any", and an upgrade must not make new versions.
        bots = [replace(bot, games=None) if bot.games == (ANY,) else bot for bot in bots]
    packed = {entrant_name(bot.name): pack(bot) for bot in bots}
    with db.writing() as session:
        if locked(session)[1].phase not in ("upcoming", "open"):
            return
        for name, data in packed.items():
            entrant = by_name(session, name) or Entrant(name=name, key=name_key(name), house=True)
            if not entrant.house:
                raise InputError(f'"{name}" is an entrant. Rename the house bot, as "NAME=BOT".')
            session.add(entrant)
            session.flush()
            last = next(iter(newest_first(session, entrant.id)), None)
            if not last or last.status == "failed" or last.bundle != bundle_hash(data):
                _add(session, entrant.id, data)


def _unseen(session: Session, entrant_id: int, seen: int | None) -> Submission | None:
    """The newest version, if the sender cannot have known of it."""
    earlier = [] if seen is None else newest_first(session, entrant_id)[:1]
    return next((sent for sent in earlier if sent.number > (seen or 0)), None)


def _add(session: Session, entrant_id: int, data: bytes) -> Submission:
    number = len(newest_first(session, entrant_id)) + 1
    submission = Submission(entrant_id=entrant_id, number=number, bundle=add_bundle(session, data))
    session.add(submission)
    return submission


def _check_allowed(
    session: Session,
    competition: CompetitionState,
    entrant_id: int,
    arrived: datetime | None = None,
) -> None:
    settings, earlier = competition.settings, newest_first(session, entrant_id)
    if settings.opens and competition.phase == "upcoming":
        raise Refused("forbidden", f"submissions open at {settings.in_words(settings.opens)}.")
    in_time = arrived is not None and arrived <= settings.deadline and not competition.sealed
    if competition.phase != "open" and not in_time:
        raise Refused("forbidden", f"the deadline was {settings.in_words(settings.deadline)}.")
    if session.get_one(Entrant, entrant_id).disqualified:
        raise Refused("forbidden", "you have been disqualified. Ask the host why.")
    if len(earlier) >= MAX_SUBMISSIONS:
        raise Refused("too_often", f"you have made all of your {MAX_SUBMISSIONS} submissions.")
    if sum(submission.status in PENDING for submission in earlier) >= MAX_WAITING:
        raise Refused("too_often", f"{MAX_WAITING} of yours are still being checked. Wait for one.")
    if len(earlier) >= settings.uploads_per_hour:
        wait = earlier[settings.uploads_per_hour - 1].submitted_at + timedelta(hours=1) - now()
        if wait > timedelta():
            minutes = count(math.ceil(wait.total_seconds() / 60), "minute")
            most = count(settings.uploads_per_hour, "upload")
            raise Refused("too_often", f"the limit is {most} an hour. Try again in {minutes}.")
