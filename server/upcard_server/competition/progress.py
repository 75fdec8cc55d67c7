"""For the host: who has no bot yet, whose is failing, and whose is fine."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from upcard_server.competition import entrants, overview
from upcard_server.competition.leaderboard import Leaderboard, Row
from upcard_server.competition.names import name_key
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant

Condition = Literal["missing", "failing", "checking", "fine", "disqualified"]
"""A bot is failing if its latest upload failed the check, or the version in play has forfeited."""


class Progress(NamedTuple):
    """How far one entrant or house bot has got."""

    entrant: Entrant
    latest: overview.Version | None
    row: Row | None
    """On the leaderboard, if they have a bot in play."""

    @property
    def condition(self) -> Condition:
        """An upload that is being checked may mend what was wrong, so it is not failing."""
        if self.entrant.disqualified:
            return "disqualified"
        if self.latest is None:
            return "missing"
        if self.latest.status == "passed":
            return "failing" if self.row and self.row.forfeits else "fine"
        return "failing" if self.latest.status == "failed" else "checking"

    def matches(self, search: str) -> bool:
        """Whether this is part of their email, or of their present or original name."""
        texts = self.entrant.name, self.entrant.original_name or "", self.entrant.email
        return any(name_key(search) in name_key(text) for text in texts)


def of_everyone(db: Database, board: Leaderboard) -> list[Progress]:
    """By place, and then by name."""
    rows, versions = {row.entrant_id: row for row in board.rows}, overview.versions(db)
    found = [
        Progress(entrant, next(iter(versions[entrant.id]), None), rows.get(entrant.id))
        for entrant in entrants.everyone(db)
    ]
    return sorted(found, key=lambda each: (each.row and each.row.place) or math.inf)


def of_entrant(db: Database, board: Leaderboard, entrant: Entrant) -> Progress:
    """The same for one."""
    latest = next(iter(overview.versions(db)[entrant.id]), None)
    return Progress(entrant, latest, board.of(entrant.id))
