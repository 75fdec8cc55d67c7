"""Reads the matches whose moves are asked for, from a database or from an export."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from upcard_server.audit.claims import Claims, Damaged, MatchClaim
from upcard_server.errors import InputError
from upcard_server.records import DealRecord, Forfeit, MatchRecord, Timing
from upcard_server.results.matches import deals_of
from upcard_server.results.selection import chosen_matches, chosen_seats
from upcard_server.results.visibility import shows_every_deal, shows_round, why_no_deals
from upcard_server.store.browse import MatchFilter
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch
from upcard_server.text import count

Note = Callable[[str], None]
"""Is told of matches that are left out."""

_UNTIMED = Timing(0, 0.0, 0.0)


class ChosenMatch(NamedTuple):
    """A match, and the seats whose moves are wanted."""

    played: PlayedMatch
    deals: list[DealRecord]
    seats: list[int]


def from_database(
    db: Database, plan: Plan, wanted: MatchFilter, note: Note
) -> Iterator[ChosenMatch]:
    """Those whose cards anybody may see. A league that can have none is refused at the call."""
    if why := why_no_deals(db, plan.league):
        raise InputError(f"the moves would give away cards to come: {why}")
    return _stored(db, plan, wanted, note)


def _stored(db: Database, plan: Plan, wanted: MatchFilter, note: Note) -> Iterator[ChosenMatch]:
    every, withheld = shows_every_deal(db, plan.league), 0
    shown = lru_cache(1024)(partial(shows_round, db, plan))
    for match in chosen_matches(db, plan, wanted):
        if every or shown(match.record.round):
            yield ChosenMatch(match, deals_of(plan, match), chosen_seats(wanted, match))
        else:
            withheld += 1
    if withheld:
        note(f"Left out {count(withheld, 'match')} whose cards are still to be played again.")


def from_export(
    path: Path, claims: Claims, plan: Plan, wanted: MatchFilter, note: Note
) -> Iterator[ChosenMatch]:
    """In the file's order. Raises `InputError` on reaching a line that is damaged."""
    positions, read = {name: position for position, name in enumerate(plan.names)}, 0
    for found in claims.matches:
        try:
            if isinstance(found.match, Damaged):
                raise found.match
            match = _played(plan, positions, found.number or 0, found.match)
        except Damaged as error:
            raise InputError(f"{path}, {found.label}: {error}. Get the export again.") from None
        read += 1
        if seats := chosen_seats(wanted, match):
            yield ChosenMatch(match, _deals(found.match), seats)
    if read != plan.size and not claims.header.abandoned:
        note(f"{path} has {count(read, 'match')}, but its league had {plan.size:,}.")


def _played(plan: Plan, positions: dict[str, int], number: int, claim: MatchClaim) -> PlayedMatch:
    """Without its times, which no export has, and without its deals."""
    bots, forfeit = claim.bots, claim.forfeit
    if claim.game not in plan.league.games:
        raise Damaged("its game is not in the league")
    if bots[0] == bots[1] or not all(bot in positions for bot in bots):
        raise Damaged("its bots are not two of the league's")
    if claim.winner not in (None, *bots) or (forfeit and forfeit.bot not in bots):
        raise Damaged("it is won or forfeited by a bot that did not play in it")
    record = MatchRecord(
        number=number,
        round=claim.round,
        winner=None if claim.winner is None else bots.index(claim.winner),
        score=(claim.score[0], claim.score[1]),
        timing=(_UNTIMED, _UNTIMED),
        forfeit=Forfeit(bots.index(forfeit.bot), forfeit.reason, "") if forfeit else None,
        deals=b"",
    )
    return PlayedMatch(claim.game, (positions[bots[0]], positions[bots[1]]), record)


def _deals(claim: MatchClaim) -> list[DealRecord]:
    return [
        DealRecord(
            deal.dealer,
            " ".join(deal.deck),
            [move.seat for move in deal.moves],
            [move.move for move in deal.moves],
            (deal.points[0], deal.points[1]),
        )
        for deal in claim.deals
    ]
