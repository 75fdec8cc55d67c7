"""Finds what an address names. Pages and the API share it, so they accept and refuse the same."""

from __future__ import annotations

import re
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query
from pydantic import BeforeValidator

from upcard_server.store.browse import MatchFilter, Result, find_plan
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch, numbered_matches
from upcard_server.web.context import Db

# A form sends an empty value for "any".
_BLANK_IS_NONE = BeforeValidator(lambda value: None if value == "" else value)


def _plan(db: Db, league: Annotated[str, Path(description="Its id, such as `L1`.")]) -> Plan:
    number = re.fullmatch(r"[Ll]([0-9]{1,9})", league)
    plan = find_plan(db, int(number[1])) if number else None
    if plan is None:
        raise HTTPException(404, f'There is no league with the id "{league[:40]}".')
    return plan


ThePlan = Annotated[Plan, Depends(_plan)]


def _position(
    plan: ThePlan, position: Annotated[int, Path(description="Its place in `entries`, from 0.")]
) -> int:
    _check_position(plan, position, 404)
    return position


def _check_position(plan: Plan, position: int | None, status: int) -> None:
    if position is not None and not 0 <= position < len(plan.entries):
        last = len(plan.entries) - 1
        hint = f"Positions go from 0 to {last}." if plan.entries else "The league has none yet."
        raise HTTPException(status, f"There is no such bot. {hint}")


def _match(
    db: Db, match: Annotated[str, Path(description="Its id, such as `L1-17`.")]
) -> tuple[Plan, PlayedMatch]:
    parts = re.fullmatch(r"[Ll]([0-9]{1,9})-([0-9]{1,12})", match)
    if parts is None:
        raise HTTPException(404, f'"{match[:40]}" is not a match\'s id, such as L1-17.')
    # The match first: a plan that is read after it is sure to have its bots and its stage.
    found = numbered_matches(db, int(parts[1]), [int(parts[2])])
    plan = find_plan(db, int(parts[1]))
    if plan is None or not found:
        raise HTTPException(404, f"No match with the id {match} has been played.")
    return plan, found[0]


def _filter(
    plan: ThePlan,
    game: Annotated[str | None, _BLANK_IS_NONE, Query(description="One of `games`.")] = None,
    bot: Annotated[int | None, _BLANK_IS_NONE, Query(description="A position.")] = None,
    opponent: Annotated[int | None, _BLANK_IS_NONE, Query(description="A position.")] = None,
    result: Annotated[Result | None, _BLANK_IS_NONE, Query(description="For `bot`.")] = None,
) -> MatchFilter:
    if game is not None and game not in plan.league.games:
        raise HTTPException(400, f"This league's games are: {', '.join(plan.league.games)}.")
    for position in (bot, opponent):
        _check_position(plan, position, 400)
    return MatchFilter(game, bot, opponent, result)


ThePosition = Annotated[int, Depends(_position)]
TheMatch = Annotated[tuple[Plan, PlayedMatch], Depends(_match)]
TheFilter = Annotated[MatchFilter, Depends(_filter)]
PageNumber = Annotated[int, Query(ge=1, description="From 1.")]
