"""A competition's results, with a row for every entrant."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container

from pydantic import BaseModel, ConfigDict, Field

from upcard_server.competition import entrants, overview, places
from upcard_server.competition.state import required
from upcard_server.league.schedule import blocks
from upcard_server.results.cache import current_standings
from upcard_server.results.standings import Standings, standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, plan_by_id
from upcard_server.store.matches import stored_numbers


class _Figures(BaseModel):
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


class Result(_Figures):
    """An entrant's result in one game."""

    place: int | None = Field(
        description="Among the entrants, in this game: finalists first. Equal results share one. "
        "Until the final has ended, it is the ladder's."
    )
    overall_place: int | None = Field(description="The same over all games, by mean Elo.")


class _Private(_Figures):
    email: str
    problem: str | None


# The fields of the last base class come first, which keeps the released columns in their order.
class HostResult(Result, _Private):
    """The same, with what only the host may see."""


def public_results(db: Database) -> list[Result]:
    """Readers share a slow fit for a while, so that they cannot take the cores from the bots."""
    return [Result(**vars(row)) for row in host_results(db, current_standings)]


def host_results(
    db: Database, standings_of: Callable[[Database, Plan], Standings] = standings
) -> list[HostResult]:
    """A row for each entrant and game, best first. The final counts only once it has ended."""
    competition, everyone, rated = required(db), entrants.everyone(db), {}
    placed = {entrant.id for entrant in everyone if not entrant.house and not entrant.disqualified}

    def read(stage: str, league_id: int) -> places.RatedStage:
        field, owners = read_field(db, league_id, placed, standings_of)
        for rating, row in zip(field.standings.ratings, field.standings.rows(), strict=True):
            rated[owners[rating.bot], rating.game] = {"status": stage, **vars(row)}
        return field

    ladder = read("ladder", competition.ladder_id)
    final_id = competition.final_id if competition.phase == "finished" else None
    final = read("final", final_id) if final_id else None
    overall = places.overall_places(ladder, final)
    place = {game: places.game_places(game, ladder, final) for game in competition.settings.games}

    dropped = _dropped(db, final_id) if final_id else Counter()
    rows, games, versions = [], competition.settings.games, overview.versions(db)
    for entrant in everyone:
        theirs = versions[entrant.id]
        latest = theirs[0] if theirs else None
        failure = latest and latest.problem and f"version {latest.number}, {latest.problem}"
        for game in games:
            problems = [failure] if failure else []
            if lost := dropped[entrant.id, game]:
                why = "since the game raised an error. The server's log says whose moves led to it"
                problems.insert(0, f"{lost:,} of its matches in the final were dropped, {why}")
            unrated = {"game": game, "status": _status(entrant.disqualified, theirs)}
            result = HostResult(
                entrant=entrant.name,
                house=entrant.house,
                version=overview.last_passed(theirs),
                place=place[game].get(entrant.id),
                overall_place=overall.get(entrant.id),
                email=entrant.email,
                problem="\n".join(problems) or None,
                **rated.get((entrant.id, game), unrated),
            )
            rows.append(result)
    return sorted(rows, key=lambda r: (games.index(r.game), not r.rank, r.status, r.rank or 0))


def read_field(
    db: Database,
    league_id: int,
    placed: Container[int],
    standings_of: Callable[[Database, Plan], Standings],
) -> tuple[places.RatedStage, dict[int, int]]:
    """The ladder or the final, in which these entrants get places; and whose each entry is."""
    plan = plan_by_id(db, league_id)
    fitted, owners = standings_of(db, plan), entrants.owners(db, league_id)
    if len(plan.entries) < len(fitted.names):
        # A version has joined since the plan was read.
        plan = plan_by_id(db, league_id)
    entries = plan.entries[: len(fitted.names)]
    own = {owners[e.position]: e for e in entries if e.position not in fitted.excluded}
    return places.RatedStage(fitted, {who: e for who, e in own.items() if who in placed}), owners


def _dropped(db: Database, final_id: int) -> Counter[tuple[int, str]]:
    """By entrant and game, the matches that a final has ended without."""
    plan, missing = plan_by_id(db, final_id), Counter[tuple[int, str]]()
    if plan.league.abandoned:
        owners = entrants.owners(db, final_id)
        for (game, bots), matches in blocks(plan, stored_numbers(db, final_id, plan.size), 1):
            missing.update({(owners[bot], game): len(matches) for bot in bots})
    return missing


def _status(disqualified: bool, newest_first: list[overview.Version]) -> str:
    if disqualified:
        return "disqualified"
    if overview.last_passed(newest_first):
        return "unrated"
    if not newest_first:
        return "no submission"
    return "failed" if newest_first[0].status == "failed" else "checking"
