"""Stored uploads: how their checks went, and which of them are in play."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlmodel import Session, col, func, select

from upcard_server.bots.bot import Bot
from upcard_server.bots.bundle import unpack
from upcard_server.bots.sandbox import sandboxed
from upcard_server.check.step import CheckStep
from upcard_server.competition.state import CompetitionState, required
from upcard_server.store.bundles import load_bundle
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant, Entry, Submission
from upcard_server.text import printable

UNPACKED_FACTOR = 10
"""A submission may unpack to this many times `upload_mb`."""
PENDING = ("queued", "checking")


def ladder_name(entrant: Entrant, submission: Submission) -> str:
    """What a version is called on the ladder."""
    return f"{entrant.name} #{submission.number}"


def of_entrant(db: Database, entrant_id: int) -> list[Submission]:
    """The entrant's submissions, newest first. The first that has passed is in play."""
    with db.reading() as session:
        return newest_first(session, entrant_id)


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


def newest_first(session: Session, entrant_id: int) -> list[Submission]:
    """The entrant's submissions, as this session sees them."""
    query = select(Submission).where(Submission.entrant_id == entrant_id)
    return list(session.exec(query.order_by(col(Submission.number).desc())))
