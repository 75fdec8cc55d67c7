"""The JSON API."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query

from upcard_server.audit.export import export_lines
from upcard_server.results.cache import current_standings
from upcard_server.results.matches import match_id, match_row
from upcard_server.results.visibility import has_private_logs, is_revealed, shows_deals
from upcard_server.store.browse import find_matches, move_times
from upcard_server.store.leagues import (
    LeagueSummary,
    Plan,
    list_leagues,
    plan_by_id,
    played,
)
from upcard_server.store.matches import MATCH, PlayedMatch, read_matches
from upcard_server.store.models import Entry
from upcard_server.web import schemas
from upcard_server.web.charts import history_points
from upcard_server.web.context import Db
from upcard_server.web.download import Download
from upcard_server.web.lookup import PageNumber, TheFilter, TheMatch, ThePlan, ThePosition

MAX_PAGE_SIZE = 500

router = APIRouter(
    prefix="/api/v1",
    responses={"4XX": {"model": schemas.Problem, "description": "Refused"}},
    generate_unique_id_function=lambda route: route.name,
)


@router.get("/leagues", response_model=list[schemas.League], summary="Every league, oldest first")
def get_leagues(db: Db) -> list[dict[str, Any]]:
    return [_league_row(summary) for summary in list_leagues(db)]


@router.get("/leagues/{league}", response_model=schemas.LeagueDetail, summary="One league")
def get_league(db: Db, plan: ThePlan) -> dict[str, Any]:
    with db.reading() as session:
        count = played(session, plan.league.id)
    league = plan.league
    revealed = league.finished_at is not None and is_revealed(db, league)
    return _league_row(LeagueSummary(league, len(plan.entries), count, plan.size)) | {
        "secret": league.secret.hex() if revealed else None,
        "move_time_ms": league.move_time_ms,
        "reserve_ms": league.reserve_ms,
        "entries": [_entry_row(entry) for entry in plan.entries],
    }


@router.get(
    "/leagues/{league}/standings",
    response_model=list[schemas.Standing],
    summary="The ratings of each game, best first",
)
def get_standings(db: Db, plan: ThePlan) -> list[dict[str, Any]]:
    return list(current_standings(db, plan).rows())


@router.get(
    "/leagues/{league}/bots/{position}",
    response_model=schemas.Bot,
    summary="One bot's record, forfeits and move times",
)
def get_bot(db: Db, plan: ThePlan, position: ThePosition) -> dict[str, Any]:
    table = current_standings(db, plan)
    standings = []
    for rating, row in zip(table.ratings, table.rows(), strict=True):
        if rating.bot == position:
            against = [
                {"opponent": table.names[other], "wins": wins, "draws": draws, "losses": losses}
                for other, wins, draws, losses in rating.against
            ]
            history = [{"matches": n, "elo": elo} for n, elo in history_points(rating)]
            standings.append(row | {"against": against, "history": history})
    return _entry_row(plan.entries[position]) | {
        "standings": standings,
        "forfeits": [
            group._asdict() | {"first": match_id(plan, group.first_number)}
            for group in table.forfeits
            if group.bot == position
        ],
        "move_times": [
            {"game": game, "moves": moves, "mean_ms": _ms(mean), "slowest_ms": _ms(slowest)}
            for game, moves, mean, slowest in move_times(db, plan.league.id, position)
        ],
    }


@router.get("/leagues/{league}/matches", response_model=schemas.MatchPage, summary="Find matches")
def get_matches(
    db: Db,
    plan: ThePlan,
    wanted: TheFilter,
    page: PageNumber = 1,
    size: Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE, description=f"Up to {MAX_PAGE_SIZE}.")] = 50,
) -> dict[str, Any]:
    league = plan.league
    found, total = find_matches(db, league.id, wanted, page, size)
    matches = list(read_matches(db, league.id, MATCH.c.number.in_([m.number for m in found])))
    # A bot may have joined since the plan was read.
    plan, revealed = plan_by_id(db, league.id), is_revealed(db, league)
    rows = [_match_row(plan, match, revealed) for match in matches]
    return {"total": total, "page": page, "size": size, "matches": rows}


@router.get(
    "/leagues/{league}/export",
    response_class=Download,
    status_code=200,
    summary="The file that `upcard verify` takes",
    responses={"4XX": {"description": "Refused, with a `detail` in JSON"}},
)
def get_export(db: Db, plan: ThePlan) -> Download:
    if not is_revealed(db, plan.league):
        raise HTTPException(403, "Bots may still have to play these cards. Ask again afterwards.")
    return Download(export_lines(db, plan), f"L{plan.league.id}.jsonl.gz")


@router.get("/matches/{match}", response_model=schemas.MatchDetail, summary="A match and its deals")
def get_match(db: Db, found: TheMatch) -> dict[str, Any]:
    plan, match = found
    revealed = shows_deals(db, plan, match.record)
    return {"deals": None} | _match_row(plan, match, revealed, deals=True)


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 3)


def _league_row(summary: LeagueSummary) -> dict[str, Any]:
    row = summary.row()
    return {name: row[name] for name in schemas.League.model_fields}


def _entry_row(entry: Entry) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in schemas.Entry.model_fields}


def _match_row(
    plan: Plan, match: PlayedMatch, revealed: bool, deals: bool = False
) -> dict[str, Any]:
    row = match_row(plan, match, deals and revealed)
    if row["forfeit"] and (not revealed or has_private_logs(plan.league)):
        # It may name a card in the bot's hand, or quote its log.
        row["forfeit"]["detail"] = None
    return row
