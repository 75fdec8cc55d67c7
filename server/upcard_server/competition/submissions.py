"""Uploads: taking them in, recording their checks, and which of them are in play."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from sqlmodel import Session, col, func, select

from upcard_server.bots.bot import Bot
from upcard_server.bots.bundle import pack, unpack
from upcard_server.bots.sandbox import sandboxed
from upcard_server.check.step import CheckStep
from upcard_server.competition.entrants import by_name, entrant_name, name_key
from upcard_server.competition.refusal import Refused
from upcard_server.competition.state import CompetitionState, locked, required
from upcard_server.errors import InputError
from upcard_server.store.bundles import add_bundle, bundle_hash, load_bundle
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant, Entry, Submission, now
from upcard_server.text import count, printable

MAX_SUBMISSIONS = 200
"""For each entrant."""
MAX_WAITING = 3
UNPACKED_FACTOR = 10
"""A submission may unpack to this many times `upload_mb`."""
PENDING = ("queued", "checking")


def ladder_name(entrant: Entrant, submission: Submission) -> str:
    """What a version is called on the ladder."""
    return f"{entrant.name} #{submission.number}"


def may_submit(db: Database, entrant_id: int) -> None:
    """Raise `Refused` if an upload would be, so that it need not be read."""
    competition = required(db)
    with db.reading() as session:
        _check_allowed(session, competition, entrant_id)


def submit(
    db: Database, entrant_id: int, data: bytes, arrived: datetime | None = None
) -> Submission:
    """Store a zip and queue its check. It counts as made when it `arrived` in full, or else now."""
    with db.writing() as session:
        # Under the lock, so that the final cannot start between the check and the storing.
        _, competition = locked(session)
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
            last = next(iter(_of(session, entrant.id)), None)
            if not last or last.status == "failed" or last.bundle != bundle_hash(data):
                _add(session, entrant.id, data)


def of_entrant(db: Database, entrant_id: int) -> list[Submission]:
    """The entrant's submissions, newest first. The first that has passed is in play."""
    with db.reading() as session:
        return _of(session, entrant_id)


def archive(db: Database, submission: Submission) -> bytes:
    """The zip, as it was uploaded."""
    return load_bundle(db, submission.bundle)


def bot_of(db: Database, competition: CompetitionState, bundle: str, name: str) -> Bot:
    """A submitted zip as a bot, always sandboxed. Raises `InputError` if it is no bot."""
    most = competition.settings.upload_mb * UNPACKED_FACTOR * 10**6
    return sandboxed(unpack(load_bundle(db, bundle), name, most), competition.settings.limits)


def bot_of_entry(db: Database, competition: CompetitionState, entry: Entry) -> Bot:
    """The bot behind an entry of the ladder or the final."""
    with db.reading() as session:
        bundle = session.get_one(Submission, entry.submission_id).bundle
    return bot_of(db, competition, bundle, entry.name)


def waiting(db: Database) -> list[tuple[Entrant, Submission]]:
    """The submissions whose checks are not over, oldest first."""
    query = select(Entrant, Submission).join(Submission).where(col(Submission.status).in_(PENDING))
    with db.reading() as session:
        return list(session.exec(query.order_by(col(Submission.id))))


def in_play(db: Database) -> list[tuple[Entrant, Submission]]:
    """Each entrant's last good version, unless they are disqualified."""
    passed = select(func.max(Submission.id)).where(Submission.status == "passed")
    query = select(Entrant, Submission).join(Submission).order_by(col(Submission.id))
    latest = col(Submission.id).in_(passed.group_by(col(Submission.entrant_id)))
    with db.reading() as session:
        return list(session.exec(query.where(latest, ~col(Entrant.disqualified))))


def house_bots(db: Database) -> list[Bot]:
    """The house bots that have passed their checks, sandboxed like any other."""
    competition = required(db)
    return [
        bot_of(db, competition, s.bundle, entrant.name)
        for entrant, s in in_play(db)
        if entrant.house
    ]


def mark_checking(db: Database, submission_id: int) -> None:
    """Note that its check has begun."""
    with db.writing() as session:
        session.get_one(Submission, submission_id).status = "checking"


def record_check(db: Database, submission_id: int, steps: Sequence[CheckStep]) -> str | None:
    """Pass or fail the submission. Gives its problem, if it has one."""
    failed = next((step for step in steps if step.passed is False), None)
    with db.writing() as session:
        submission = session.get_one(Submission, submission_id)
        submission.steps = [_as_json(step) for step in steps]
        submission.status = "failed" if failed else "passed"
        if failed:
            submission.problem = printable(f"{failed.name}: {failed.detail}\n{failed.fix}".strip())
    return submission.problem


def _as_json(step: CheckStep) -> dict[str, Any]:
    fields: dict[str, Any] = asdict(step)
    return {key: printable(v) if isinstance(v, str) else v for key, v in fields.items()}


def _of(session: Session, entrant_id: int) -> list[Submission]:
    query = select(Submission).where(Submission.entrant_id == entrant_id)
    return list(session.exec(query.order_by(col(Submission.number).desc())))


def _add(session: Session, entrant_id: int, data: bytes) -> Submission:
    number = len(_of(session, entrant_id)) + 1
    submission = Submission(entrant_id=entrant_id, number=number, bundle=add_bundle(session, data))
    session.add(submission)
    return submission


def _check_allowed(
    session: Session,
    competition: CompetitionState,
    entrant_id: int,
    arrived: datetime | None = None,
) -> None:
    settings, earlier = competition.settings, _of(session, entrant_id)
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
