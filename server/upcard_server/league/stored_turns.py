"""The turns of one of a league's matches."""

from __future__ import annotations

from collections.abc import Iterator

from upcard_server.league.terms import terms_of
from upcard_server.referee.recorded_turns import OnDealEnd, StoredTurn, recorded_turns
from upcard_server.results.matches import deals_of, match_id
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch


def stored_turns(
    plan: Plan, match: PlayedMatch, on_deal_end: OnDealEnd = lambda *_: None
) -> Iterator[StoredTurn]:
    """Each of its turns, in order. See `recorded_turns`."""
    record = match.record
    return recorded_turns(
        match_id(plan, record.number),
        terms_of(plan, match.game, record.number, match.bots),
        number=record.number,
        round_=record.round,
        moves=[move for deal in deals_of(plan, match) for move in deal.moves],
        forfeit=record.forfeit,
        on_deal_end=on_deal_end,
    )
