"""The JSON API."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from upcard_server.audit.export import export_lines
from upcard_server.results import rows
from upcard_server.results.cache import current_standings
from upcard_server.results.matches import match_detail, match_id, match_row
from upcard_server.results.visibility import (
    public_secret,
    shows_deals,
    shows_every_deal,
    visitors,
    why_withheld,
)
from upcard_server.store.browse import find_matches, move_times
from upcard_server.store.leagues import list_leagues, plan_by_id, summarize
from upcard_server.store.matches import numbered_matches
from upcard_server.web import schemas
from upcard_server.web.charts import history_points
from upcard_server.web.context import Db
from upcard_server.web.download import Download
from upcard_server.web.lookup import PageNumber, TheFilter, TheMatch, ThePlan, ThePosition

MAX_PAGE_SIZE = 500

router = APIRouter(prefix="/api/v1")


@router.get("/leagues", summary="Every league, oldest first")
def get_leagues(db: Db) -> list[rows.League]:
    return [rows.League.of(summary) for summary in list_leagues(db)]


@router.get("/leagues/{league}", summary="One league")
def get_league(db: Db, plan: ThePlan) -> schemas.LeagueDetail:
    return schemas.LeagueDetail.of(
        summarize(db, plan),
        secret=public_secret(db, plan.league),
        move_time_ms=plan.league.move_time_ms,
        reserve_ms=plan.league.reserve_ms,
        entries=[schemas.Entry(**entry.model_dump()) for entry in plan.entries],
        anchor=plan.league.options.anchor,
    )


@router.get("/leagues/{league}/standings", summary="The ratings of each game, best first")
def get_standings(db: Db, plan: ThePlan) -> list[rows.Standing]:
    return list(current_standings(db, plan).rows())


@router.get(
    "/leagues/{league}/bots/{position}", summary="One bot's record, forfeits and move times"
)
def get_bot(db: Db, plan: ThePlan, position: ThePosition) -> schemas.Bot:
    standings, own = current_standings(db, plan), []
    for rating, row in zip(standings.ratings, standings.rows(), strict=True):
        if rating.bot == position:
            against = [
                schemas.Against(opponent=standings.names[other], wins=w, draws=d, losses=lost)
                for other, w, d, lost in rating.against
            ]
            history = [schemas.HistoryPoint(matches=n, elo=e) for n, e in history_points(rating)]
            own.append(schemas.BotStanding(**vars(row), against=against, history=history))
    return schemas.Bot(
        **plan.entries[position].model_dump(),
        standings=own,
        forfeits=[
            schemas.ForfeitGroup(**group._asdict(), first=match_id(plan, group.first_number))
            for group in standings.forfeits
            if group.bot == position
        ],
        move_times=[
            schemas.MoveTimes(game=game, moves=moves, mean_ms=_ms(mean), slowest_ms=_ms(slowest))
            for game, moves, mean, slowest in move_times(db, plan.league.id, position)
        ],
    )


@router.get("/leagues/{league}/matches", summary="Find matches")
def get_matches(
    db: Db,
    plan: ThePlan,
    wanted: TheFilter,
    page: PageNumber = 1,
    size: Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE, description=f"Up to {MAX_PAGE_SIZE}.")] = 50,
) -> schemas.MatchPage:
    found, total = find_matches(db, plan.league.id, wanted, page, size)
    matches = numbered_matches(db, plan.league.id, [match.number for match in found])
    # A bot may have joined since the plan was read.
    plan = plan_by_id(db, plan.league.id)
    audience = visitors(db, plan.league, revealed=shows_every_deal(db, plan.league))
    listed = [match_row(plan, match, audience) for match in matches]
    return schemas.MatchPage(total=total, page=page, size=size, matches=listed)


@router.get(
    "/leagues/{league}/export",
    response_class=Download,
    status_code=200,
    summary="The file that `upcard verify` takes",
    responses={"4XX": {"description": "Refused, with a `detail` in JSON"}},
)
def get_export(db: Db, plan: ThePlan) -> Download:
    if why := why_withheld(db, plan.league):
        raise HTTPException(403, f"The export is withheld: {why}")
    return Download(export_lines(db, plan), f"L{plan.league.id}.jsonl.gz")


@router.get("/matches/{match}", summary="A match and its deals")
def get_match(db: Db, found: TheMatch) -> rows.MatchDetail:
    plan, match = found
    audience = visitors(db, plan.league, revealed=shows_deals(db, plan, match.record))
    return match_detail(plan, match, audience)


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 3)
