"""A competition's results, with a row for every entrant."""

from __future__ import annotations

from collections.abc import Callable

from pydantic import BaseModel, ConfigDict

from upcard_server.competition import entrants, overview
from upcard_server.competition.state import required
from upcard_server.results.cache import current_standings
from upcard_server.results.standings import Standings, standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, plan_by_id


class Result(BaseModel):
    """An entrant's result in one game."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    entrant: str
    house: bool
    status: str
    """Where the figures are from, "final" or "ladder", or else why there are none: "unrated",
    "checking", "failed", "no submission" or "disqualified"."""
    version: int | None
    game: str
    rank: int | None = None
    elo: float | None = None
    low: float | None = None
    high: float | None = None
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None
    forfeits: int | None = None


class HostResult(Result):
    """The same, with what only the host may see."""

    email: str
    problem: str | None


def public_results(db: Database) -> list[Result]:
    """Readers share a slow fit for a while, so that they cannot take the cores from the bots."""
    return [Result(**vars(row)) for row in host_results(db, current_standings)]


def host_results(
    db: Database, standings_of: Callable[[Database, Plan], Standings] = standings
) -> list[HostResult]:
    """A row for each entrant and game, best first."""
    competition, rated = required(db), {}
    for stage, league_id in (("ladder", competition.ladder_id), ("final", competition.final_id)):
        if league_id is not None:
            fitted = standings_of(db, plan_by_id(db, league_id))
            owners = entrants.owners(db, league_id)
            for rating, row in zip(fitted.ratings, fitted.rows(), strict=True):
                rated[owners[rating.bot], rating.game] = {"status": stage, **vars(row)}

    rows, games, versions = [], competition.settings.games, overview.versions(db)
    for entrant in entrants.everyone(db):
        theirs = versions[entrant.id]
        latest = theirs[0] if theirs else None
        for game in games:
            unrated = {"game": game, "status": _status(entrant.disqualified, theirs)}
            result = HostResult(
                entrant=entrant.name,
                house=entrant.house,
                version=overview.last_passed(theirs),
                email=entrant.email,
                problem=latest and latest.problem and f"version {latest.number}, {latest.problem}",
                **rated.get((entrant.id, game), unrated),
            )
            rows.append(result)
    return sorted(rows, key=lambda r: (games.index(r.game), not r.rank, r.status, r.rank or 0))


def _status(disqualified: bool, newest_first: list[overview.Version]) -> str:
    if disqualified:
        return "disqualified"
    if overview.last_passed(newest_first):
        return "unrated"
    if not newest_first:
        return "no submission"
    return "failed" if newest_first[0].status == "failed" else "checking"
