"""Reads a league's claims from a database, in which any row may be damaged."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

from upcard_server.audit.claims import (
    NONSENSE,
    Claims,
    Damaged,
    Found,
    Header,
    MatchClaim,
    header_fields,
    validated,
)
from upcard_server.records import unpack_deals
from upcard_server.results.matches import deal_row, match_id
from upcard_server.results.rows import Deal, Standing
from upcard_server.results.standings import Standings, standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, load_plan, played, stored_ratings
from upcard_server.store.matches import raw_matches


def database_claims(db: Database, league: str | None) -> Claims:
    """What the database says. Raises `Damaged` if not even the league's plan can be read."""
    try:
        plan = load_plan(db, league)
        fields = header_fields(plan, [])
    except NONSENSE:
        raise Damaged("the league's own row, an entry or a stage cannot be read") from None
    header = validated(Header, fields)
    if [entry.position for entry in plan.entries] != list(range(len(plan.entries))):
        raise Damaged("an entry is missing")
    if (game := header.unknown_game()) is not None:
        raise Damaged(f"this release has no game {game!r}")
    rated, damage = None, None
    try:
        header.standings, rated = _standings(db, plan)
    except NONSENSE:
        damage = "a stored rating is damaged"
    return Claims(
        header,
        _matches(db, plan, header.match_limits.characters),
        rated=rated,
        standings_damage=damage,
    )


def _standings(db: Database, plan: Plan) -> tuple[list[Standing], int | None]:
    with db.reading() as session:
        ratings, stored = stored_ratings(session, plan.league.id), played(session, plan.league.id)
    may_exclude = plan.league.options.competition or any(e.excluded for e in plan.entries)
    if not ratings and (may_exclude or plan.league.abandoned) and plan.league.finished_at:
        # An exclusion drops the stored ratings, and what is published then is a new fit.
        ratings = standings(db, plan).ratings
    if any(rating.bot < 0 for rating in ratings):
        raise IndexError
    rows = list(Standings(plan.names, ratings, [], stored).rows())
    return rows, stored if any(rating.as_of == stored for rating in ratings) else None


def _matches(db: Database, plan: Plan, limit: int) -> Iterator[Found]:
    # `read_matches` would stop at the first damaged row, and here each must be named.
    names = dict(enumerate(plan.names))
    for row in raw_matches(db, plan.league.id):
        label = match_id(plan, row.number)
        number = row.number if isinstance(row.number, int) else None
        try:
            match = _claim(label, row, names, limit)
        except Damaged as error:
            yield Found(label, number, error)
        else:
            yield Found(label, number, match, row.forfeit_turn or b"", (row.moves0, row.moves1))


def _claim(label: str, row: Any, names: dict[int, str], limit: int) -> MatchClaim:
    if row.bot0 not in names or row.bot1 not in names:
        raise Damaged("a bot of it is not in the league")
    seats = {0: names[row.bot0], 1: names[row.bot1]}
    if row.winner not in (None, 0, 1):
        raise Damaged("its winner is not a seat")
    forfeit = None
    if row.forfeit_reason is not None or row.forfeit_seat is not None:
        if row.forfeit_seat not in seats:
            raise Damaged("its forfeit is not a seat's")
        forfeit = {"bot": seats[row.forfeit_seat], "reason": row.forfeit_reason}
    if not isinstance(row.moves0, int) or not isinstance(row.moves1, int):
        raise Damaged("its move count is not a number")
    fields = {
        "id": label,
        "game": row.game,
        "round": row.round,
        "bots": list(seats.values()),
        "winner": seats.get(row.winner),
        "score": [row.score0, row.score1],
        "moves": row.moves0 + row.moves1,
        "forfeit": forfeit,
        "deals": _deals(row.deals, limit),
    }
    return validated(MatchClaim, fields)


def _deals(blob: bytes | None, limit: int) -> list[Deal]:
    if blob is None:
        raise Damaged("the record of its deals is missing")
    try:
        if len(zlib.decompressobj().decompress(blob, limit)) < limit:
            return [deal_row(deal) for deal in unpack_deals(blob)]
    except (zlib.error, *NONSENSE):
        pass
    raise Damaged("the record of its deals cannot be read")
