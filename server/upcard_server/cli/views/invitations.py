"""Tells the host, on stderr, what `host invite` did besides giving out tokens."""

from __future__ import annotations

from upcard_server.cli.output import command, echo
from upcard_server.competition.recognition import Recognition
from upcard_server.competition.roster import Roster
from upcard_server.competition.roster_remarks import remarks


def print_remarks(roster: Roster, recognition: Recognition, db: str) -> None:
    """A paragraph for each kind of row that needs the host's eye, then the totals."""
    undo, reissue = (command(db, "host", verb, "NAME") for verb in ("revoke", "token"))
    for title, items, advice in remarks(roster, recognition, undo, reissue):
        echo("\n".join([title, *(f"  {item}" for item in items), *advice, ""]), stderr=True)
    if roster.unread_emails:
        pick = f'--email-column "{roster.unread_emails[:40]}"'
        echo(f"No emails were read. To add them, invite again with {pick}.", stderr=True)
    if recognition.known:
        echo(f"{recognition.known} had been entered before, and keep their tokens.", stderr=True)
