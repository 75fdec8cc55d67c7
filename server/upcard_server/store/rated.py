"""Sums up a league's matches in the database, for those who rate its entries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy.orm import class_mapper
from sqlmodel import Session, col

from upcard_server.records import Reason
from upcard_server.store.matches import MATCH
from upcard_server.store.models import Entry, League, Rating, Record

_HALF_POINTS = sa.case((MATCH.c.winner == 0, 2), (MATCH.c.winner == 1, 0), else_=1)
"""Those of the bot in seat 0."""
_BLOCK = 1 << 17
"""How many match numbers one query covers."""


def results(session: Session, league: League, game: str) -> NDArray[np.int32]:
    """A row for each match, in schedule order: the two bots, the first's half points, and
    its cluster. Matches that share their luck are one cluster: a round, or on fresh decks a pair.
    """
    fresh, here = league.options.decks == "fresh", MATCH.c.league_id == league.id
    columns = [MATCH.c.number * 3 + _HALF_POINTS, MATCH.c.bot0, MATCH.c.bot1]
    columns += [] if fresh else [MATCH.c.round]
    lowest, blocks = (
        sa.select(sa.func.min(MATCH.c.number)).where(here),
        [np.empty((0, 4), np.int32)],
    )
    start = session.scalar(lowest)
    while start is not None:
        within = here, MATCH.c.game == game, MATCH.c.number.between(start, start + _BLOCK - 1)
        both, first, second, *round_ = _whole_columns(session, columns, within)
        number, half_points = np.divmod(both, 3)
        rows = np.column_stack([first, second, half_points, *(round_ or [(number + 1) // 2])])
        blocks.append(rows[number.argsort(kind="stable")].clip(-1, 2**31 - 1).astype(np.int32))
        start = session.scalar(lowest.where(MATCH.c.number >= start + _BLOCK))
    return np.concatenate(blocks)


def _whole_columns(
    session: Session,
    columns: Sequence[sa.ColumnElement[int]],
    conditions: Sequence[sa.ColumnElement[bool]],
) -> list[NDArray[np.int64]]:
    """In no set order. One text for each column is twice as quick to fetch as the rows are."""
    connection = session.connection()
    if connection.dialect.name == "sqlite":
        joined = [sa.func.group_concat(column) for column in columns]
    else:
        joined = [sa.func.string_agg(sa.cast(column, sa.Text), ",") for column in columns]
    texts = [text or "" for text in connection.execute(sa.select(*joined).where(*conditions)).one()]
    if any(text.encode().translate(None, b"-0123456789,") for text in texts):
        raise ValueError("a match has something other than a whole number in a column of them")
    return [np.fromstring(text, np.int64, sep=",") for text in texts]


def new_rating(**fields: Any) -> Rating:
    """As SQLAlchemy makes a row that it has loaded, ten times as fast as `Rating(...)` does."""
    rating: Rating = class_mapper(Rating).class_manager.new_instance()
    vars(rating).update(fields)
    return rating


class ForfeitGroup(NamedTuple):
    """One bot's forfeits in one game for one reason."""

    game: str
    bot: int
    reason: str
    matches: int
    first_number: int


def forfeit_groups(session: Session, league_id: int) -> list[ForfeitGroup]:
    """The forfeits in matches between entries that are not excluded, grouped."""
    out = sa.select(col(Entry.position)).where(
        col(Entry.league_id) == league_id, col(Entry.excluded)
    )
    offender = sa.case((MATCH.c.forfeit_seat == 0, MATCH.c.bot0), else_=MATCH.c.bot1).label("bot")
    keys = (MATCH.c.game, offender, MATCH.c.forfeit_reason)
    query = (
        sa.select(*keys, sa.func.count(), sa.func.min(MATCH.c.number))
        .where(MATCH.c.league_id == league_id, MATCH.c.forfeit_reason.in_(list(map(str, Reason))))
        .where(MATCH.c.bot0.not_in(out), MATCH.c.bot1.not_in(out))
        .group_by(*keys)
    )
    return [ForfeitGroup(*row) for row in session.connection().execute(query)]


def known_to_start(session: Session, league_id: int, game: str) -> set[int]:
    """The entries that some match of the game shows to have started."""
    no_start = MATCH.c.forfeit_reason == str(Reason.NO_START)
    played = MATCH.c.forfeit_seat.is_(None) | (MATCH.c.moves0 + MATCH.c.moves1 > 0)
    by_second = MATCH.c.forfeit_seat == 1
    here = MATCH.c.league_id == league_id, MATCH.c.game == game
    query = sa.union(
        sa.select(MATCH.c.bot0).where(*here, played | by_second | ~no_start),
        sa.select(MATCH.c.bot1).where(*here, played | (by_second & ~no_start)),
    )
    return set(session.connection().scalars(query))


def stand_in_problem(session: Session, entry: Entry) -> str | None:
    """The words that one of the entry's failures to start was stored with, if it has had any."""
    offender = sa.case((MATCH.c.forfeit_seat == 0, MATCH.c.bot0), else_=MATCH.c.bot1)
    query = sa.select(MATCH.c.number).where(
        MATCH.c.league_id == entry.league_id,
        MATCH.c.forfeit_reason == str(Reason.NO_START),
        offender == entry.position,
    )
    number = session.connection().scalar(query.limit(1))
    record = None if number is None else session.get(Record, (entry.league_id, number))
    return record.forfeit_detail if record else None
