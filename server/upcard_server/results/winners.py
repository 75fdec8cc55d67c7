"""Who came first in the leagues that were played to their end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from upcard_server.errors import InputError
from upcard_server.results.cache import current_standings
from upcard_server.store.browse import Rated, entrants_entries, stored_elos
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id
from upcard_server.store.models import UNSTARTED, League

SURE = 0.95
"""With less chance than this of being stronger than the second, the first is no clear winner."""


def leaders(db: Database, leagues: Iterable[League]) -> dict[tuple[int, str], list[str]]:
    """By league's id and game, the winner or all who tie for first. House bots do not count."""
    stored, found = stored_elos(db), {}
    for league in leagues:
        # A competition is closed without the matches that its game dropped, and has a winner.
        if not league.finished_at or (league.abandoned and not league.options.competition):
            continue
        # A duel has a verdict, which the higher rating need not agree with.
        if league.options.duel:
            continue
        rated, entries = stored.get(league.id, []), None
        if league.options.competition:
            entries = entrants_entries(db, league.id)
            counted = {entry.position for entry in entries}
            rated = [r for r in rated or _fitted(db, league.id) if r.bot in counted]
        for game in league.games:
            # The last entrant left has no rating, unless there are house bots to play.
            left = [entry.name for entry in entries or () if game in entry.games]
            first = _first([r for r in rated if r.game == game])
            found[league.id, game] = left if len(left) == 1 else first
    return found


def _fitted(db: Database, league_id: int) -> list[Rated]:
    """A disqualification drops the stored ratings."""
    # A damaged league must not keep the others from being shown.
    with suppress(InputError, ValueError):
        fitted = current_standings(db, plan_by_id(db, league_id))
        return [Rated(r.game, r.bot, fitted.names[r.bot], r.elo, r.group) for r in fitted.ratings]
    return []


def _first(rated: Sequence[Rated]) -> list[str]:
    """Nobody is first among groups that never met."""
    rated = [r for r in rated if r.group != UNSTARTED]
    if len({r.group for r in rated}) != 1:
        return []
    best = max(r.elo for r in rated)
    return sorted(r.name for r in rated if r.elo == best)
