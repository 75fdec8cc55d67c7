"""What the host has to tell everybody."""

from __future__ import annotations

from sqlmodel import Session, col, select

from upcard_server.competition.refusal import Refused
from upcard_server.competition.state import locked
from upcard_server.store.database import Database
from upcard_server.store.models import Announcement
from upcard_server.text import printable

MAX_CHARACTERS = 1_000
MAX_LINES = 12
MAX_SHOWN = 5


def shown(db: Database) -> list[Announcement]:
    """Those that have not been withdrawn, newest first."""
    with db.reading() as session:
        return _shown(session)


def post(db: Database, typed: str) -> Announcement:
    """Show this plain text. Posting one that is already shown changes nothing."""
    lines = [printable(line.strip()) for line in typed.splitlines() if line.strip()]
    text = "\n".join(lines)
    if not text:
        raise Refused("invalid", "the announcement is empty. Write its text.", "text")
    if len(text) > MAX_CHARACTERS or len(lines) > MAX_LINES:
        most = f"{MAX_CHARACTERS:,} characters in {MAX_LINES} lines"
        words = f"an announcement may have {most}, not {len(text):,} in {len(lines):,}. Shorten it."
        raise Refused("invalid", words, "text")
    with db.writing() as session:
        locked(session)
        present = _shown(session)
        if same := next((each for each in present if each.text == text), None):
            return same
        if len(present) >= MAX_SHOWN:
            words = f"{MAX_SHOWN} announcements are shown already. Withdraw one first."
            raise Refused("invalid", words, "text")
        session.add(announcement := Announcement(text=text))
    return announcement


def withdraw(db: Database, number: int) -> None:
    """Stop showing the announcement with this id."""
    with db.writing() as session:
        found = session.get(Announcement, number) if 0 < number < 2**31 else None
        if found is None:
            raise Refused("missing", "there is no announcement with that number.")
        found.withdrawn = True


def _shown(session: Session) -> list[Announcement]:
    query = select(Announcement).where(~col(Announcement.withdrawn))
    return list(session.exec(query.order_by(col(Announcement.id).desc())))
