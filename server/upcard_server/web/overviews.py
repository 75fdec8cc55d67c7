"""What a league's card and its page both say of it: its state, its bots and a duel's answer."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from upcard_server.casual import listening
from upcard_server.competition.leaderboard import counts
from upcard_server.errors import InputError
from upcard_server.league.duel_cache import current_report
from upcard_server.league.duel_report import DuelReport
from upcard_server.results.activity import Activity, activity
from upcard_server.store.browse import Member, members
from upcard_server.store.database import Database
from upcard_server.store.leagues import LeagueSummary
from upcard_server.store.models import League
from upcard_server.store.playing import being_played


@dataclass(frozen=True)
class Overview:
    """A league in brief."""

    league: League
    played: int
    scheduled: int
    activity: Activity
    members: list[Member]
    bots: int
    """Without house bots, replaced versions and the disqualified."""
    house_bots: int
    duel: DuelReport | None

    @property
    def resumable(self) -> bool:
        """Not if one of its bots was started by hand."""
        return all(member.source != listening.SOURCE for member in self.members)


def overviews(
    db: Database, leagues: Sequence[LeagueSummary], deals: bool = False
) -> list[Overview]:
    """`deals` asks for the worst deals of duels."""
    active, found = being_played(db), []
    fields = members(db, leagues[0].league.id if len(leagues) == 1 else None)
    for summary in leagues:
        league, field, duel = summary.league, fields.get(summary.league.id, []), None
        house = sum(member.house for member in field)
        bots = len(field) - house
        if league.options.competition == "ladder" and not league.finished_at:
            # A bot that has passed its check is in play, though it may not have been entered yet.
            _, bots, house = counts(db)
        if league.options.duel:
            # A damaged league must not keep the others from being shown.
            with suppress(InputError, ValueError):
                duel = current_report(db, summary, deals)
        state = activity(db, summary, active)
        found.append(
            Overview(league, summary.played, summary.scheduled, state, field, bots, house, duel)
        )
    return found
