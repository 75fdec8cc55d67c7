"""Stored matches in the form that users see."""

from __future__ import annotations

from typing import Any

from upcard_server.errors import InputError
from upcard_server.records import DealRecord, unpack_deals
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch


def match_id(plan: Plan, number: int) -> str:
    """Such as "L3-17": the league's id, and the match's place in its schedule."""
    return f"L{plan.league.id}-{number}"


def deals_of(plan: Plan, match: PlayedMatch) -> list[DealRecord]:
    """The match's deals."""
    try:
        return unpack_deals(match.record.deals)
    except ValueError:
        name = match_id(plan, match.record.number)
        raise InputError(
            f"{name}: its record is damaged. Restore the database from a copy."
        ) from None


def match_row(plan: Plan, match: PlayedMatch, deals: bool = False) -> dict[str, Any]:
    """A row of `upcard matches`."""
    record, forfeit = match.record, match.record.forfeit
    names = [plan.entries[bot].name for bot in match.bots]
    row: dict[str, Any] = {
        "id": match_id(plan, record.number),
        "game": match.game,
        "bots": names,
        "winner": None if record.winner is None else names[record.winner],
        "score": list(record.score),
        "moves": record.timing[0].moves + record.timing[1].moves,
        "forfeit": forfeit
        and {"bot": names[forfeit.seat], "reason": forfeit.reason.value, "detail": forfeit.detail},
    }
    if deals:
        row["deals"] = [deal.as_json() for deal in deals_of(plan, match)]
    return row
