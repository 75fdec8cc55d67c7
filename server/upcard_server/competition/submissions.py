"""Stored uploads: how their checks went, and which of them are in play."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlmodel import Session, col, func, select

from upcard_server.bots.blame import NoRoom
from upcard_server.bots.bot import Bot
from upcard_server.bots.bundle import unpack
from upcard_server.bots.process.system import shell_line
from upcard_server.bots.sandbox import sandboxed
from upcard_server.check.step import CheckStep
from upcard_server.competition.state import CompetitionState, required
from upcard_server.errors import InputError
from upcard_server.store.bundles import load_bundle
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseFailure
from upcard_server.store.models import Entrant, Submission
from upcard_server.text import printable

UNPACKED_FACTOR = 10
"""A submission may unpack to this many times `upload_mb`."""
PENDING = ("queued", "checking")
_PASSED = select(func.max(Submission.id)).where(Submission.status == "passed")
_IN_PLAY = (
    col(Submission.id).in_(_PASSED.group_by(col(Submission.entrant_id))),
    ~col(Entrant.disqualified),
)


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
    """A zip that has passed its check, as a bot, always sandboxed. Raises `InputError`.

    Its size was judged then, so a lower `upload_mb` does not touch it.
    """
    bot = unpack(load_bundle(db, bundle), name, sys.maxsize)
    return sandboxed(bot, competition.settings.limits)


def bot_to_check(db: Database, competition: CompetitionState, bundle: str, name: str) -> Bot:
    """The same for a zip that has not passed yet. Raises `InputError` if it is no bot."""
    data = load_bundle(db, bundle)
    # A zip over the limit was let in under a higher one.
    most = max(competition.settings.upload_mb * 10**6, len(data)) * UNPACKED_FACTOR
    return sandboxed(unpack(data, name, most), competition.settings.limits)


def way_out(db: Database, entrant: Entrant) -> str:
    """For the host's log: how to get on without this entrant."""
    words = ["--db", db.label if db.is_sqlite else "URL"]
    words = [*words, "--", entrant.name] if entrant.name[0] == "-" else [entrant.name, *words]
    return f"To go on without {entrant.name}: upcard host disqualify {shell_line(words)}"


def disqualified(db: Database) -> set[int]:
    """The ids of the entrants who are."""
    with db.reading() as session:
        return set(session.exec(select(Entrant.id).where(col(Entrant.disqualified))))


def with_entrant(db: Database, submission_id: int) -> tuple[Entrant, Submission]:
    """The submission with this id, which must be there, and whose it is."""
    with db.reading() as session:
        submission = session.get_one(Submission, submission_id)
        return session.get_one(Entrant, submission.entrant_id), submission


def waiting(db: Database) -> list[tuple[Entrant, Submission]]:
    """The submissions whose checks are not over, oldest first."""
    query = select(Entrant, Submission).join(Submission).where(col(Submission.status).in_(PENDING))
    with db.reading() as session:
        return list(session.exec(query.order_by(col(Submission.id))))


def in_play(db: Database) -> list[tuple[Entrant, Submission]]:
    """Each entrant's last good version, unless they are disqualified."""
    query = select(Entrant, Submission).join(Submission).order_by(col(Submission.id))
    with db.reading() as session:
        return list(session.exec(query.where(*_IN_PLAY)))


def ids_in_play(db: Database) -> list[int]:
    """Only the ids of those submissions, which is far quicker."""
    query = select(Submission.id).join(Entrant).order_by(col(Submission.id))
    with db.reading() as session:
        return list(session.exec(query.where(*_IN_PLAY)))


def house_bots(db: Database) -> list[Bot]:
    """The house bots that have passed their checks, sandboxed like any other."""
    competition, bots = required(db), []
    for entrant, sent in in_play(db):
        try:
            bots += [bot_of(db, competition, sent.bundle, entrant.name)] if entrant.house else []
        except (DatabaseFailure, NoRoom):
            raise
        except InputError:
            # The director tells the host.
            continue
    return bots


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
