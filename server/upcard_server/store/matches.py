"""Stores and reads matches and logs, in bulk and without holding them all in memory."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import SQLModel, col, select

from upcard_server.errors import InputError
from upcard_server.records import Forfeit, MatchRecord, Notes, Reason, Timing, unpack_notes
from upcard_server.store.database import Database
from upcard_server.store.models import League, Log

MATCH = SQLModel.metadata.tables["match"]
RECORD = SQLModel.metadata.tables["record"]
_NOTES = ("notes0", "notes1")
_STREAM = {"yield_per": 2000}


class PlayedMatch(NamedTuple):
    """A match record, with who played it and at what."""

    game: str
    bots: tuple[int, int]
    """The entries' positions, by seat."""
    record: MatchRecord


def record_matches(db: Database, league_id: int, matches: Sequence[PlayedMatch]) -> None:
    """Store matches, all or none. A match that is there already stays as it is.

    An abandoned league takes none: its secret was out while they were played.
    """
    results, bulk = [], []
    for game, bots, record in sorted(matches, key=lambda match: match.record.number):
        key, forfeit = {"league_id": league_id, "number": record.number}, record.forfeit
        result: dict[str, Any] = {
            "game": game,
            "round": record.round,
            "winner": record.winner,
            "forfeit_seat": forfeit and forfeit.seat,
            "forfeit_reason": forfeit and forfeit.reason.value,
        }
        for seat, timing in enumerate(record.timing):
            result[f"bot{seat}"], result[f"score{seat}"] = bots[seat], record.score[seat]
            result[f"moves{seat}"], result[f"seconds{seat}"], result[f"slowest{seat}"] = timing
        results.append(key | result)
        bulk.append(
            {
                **key,
                "deals": record.deals,
                "forfeit_detail": forfeit and forfeit.detail,
                "forfeit_turn": forfeit and forfeit.turn,
                "forfeit_log": forfeit and forfeit.log,
                "notes0": record.notes[0] or None,
                "notes1": record.notes[1] or None,
            }
        )
    if results:
        dialect: Any = sqlite if db.is_sqlite else postgresql
        abandoned = select(League.abandoned).where(League.id == league_id)
        with db.writing() as session:
            if session.scalar(abandoned.with_for_update(read=True, key_share=True)):
                return
            session.connection().execute(dialect.insert(MATCH).on_conflict_do_nothing(), results)
            session.connection().execute(dialect.insert(RECORD).on_conflict_do_nothing(), bulk)


def stored_numbers(db: Database, league_id: int, size: int) -> bytearray:
    """For each match number up to `size`, 1 if that match is stored."""
    stored = bytearray(size + 1)
    query = sa.select(MATCH.c.number).where(MATCH.c.league_id == league_id, MATCH.c.number <= size)
    with db.reading() as session:
        for number in session.connection().scalars(query, execution_options=_STREAM):
            stored[number] = 1
    return stored


def stored_among(db: Database, league_id: int, numbers: Sequence[int]) -> set[int]:
    """Which of one sitting's matches are stored."""
    query = sa.select(MATCH.c.number).where(MATCH.c.league_id == league_id)
    with db.reading() as session:
        return set(session.connection().scalars(query.where(MATCH.c.number.in_(numbers))))


def has_played(db: Database, league_id: int, position: int) -> bool:
    """Whether this entry has a stored match that it did not lose by failing to start."""
    started = MATCH.c.forfeit_reason.is_distinct_from(Reason.NO_START.value)
    query = sa.select(MATCH.c.number).where(MATCH.c.league_id == league_id, started)
    query = query.where(sa.or_(MATCH.c.bot0 == position, MATCH.c.bot1 == position))
    with db.reading() as session:
        return session.connection().scalar(query.limit(1)) is not None


def read_matches(
    db: Database, league_id: int, *conditions: sa.ColumnElement[bool]
) -> Iterator[PlayedMatch]:
    """The league's matches that meet the conditions on `MATCH`, in schedule order."""
    yield from map(_played, raw_matches(db, league_id, *conditions))


def numbered_matches(db: Database, league_id: int, numbers: Collection[int]) -> list[PlayedMatch]:
    """Those of these matches that are stored, in schedule order."""
    return list(read_matches(db, league_id, MATCH.c.number.in_(numbers)))


def raw_matches(
    db: Database, league_id: int, *conditions: sa.ColumnElement[bool]
) -> Iterator[sa.Row[Any]]:
    """The same as they are stored, damaged or not."""
    same = (RECORD.c.league_id == MATCH.c.league_id) & (RECORD.c.number == MATCH.c.number)
    bulk = [column for column in RECORD.c if not column.primary_key and column.name not in _NOTES]
    query = (
        sa.select(MATCH, *bulk)
        .outerjoin(RECORD, same)
        .where(MATCH.c.league_id == league_id, *conditions)
        .order_by(MATCH.c.number)
    )
    with db.reading() as session:
        yield from session.connection().execute(query, execution_options=_STREAM)


def _played(row: Any) -> PlayedMatch:
    forfeit = None
    if row.forfeit_reason is not None:
        if row.forfeit_reason not in tuple(Reason):
            raise InputError(f"match {row.number} is damaged. Run `upcard verify`.")
        evidence = row.forfeit_detail or "", row.forfeit_turn or b"", row.forfeit_log or ""
        forfeit = Forfeit(row.forfeit_seat, Reason(row.forfeit_reason), *evidence)
    timing = (
        Timing(row.moves0, row.seconds0, row.slowest0),
        Timing(row.moves1, row.seconds1, row.slowest1),
    )
    score, deals = (row.score0, row.score1), row.deals or b""
    record = MatchRecord(row.number, row.round, row.winner, score, timing, forfeit, deals)
    return PlayedMatch(row.game, (row.bot0, row.bot1), record)


def read_notes(
    db: Database, league_id: int, number: int, seats: Collection[int] = (0, 1)
) -> tuple[Notes, Notes]:
    """One match's notes by seat, with none for a seat that is not among `seats`."""
    query = sa.select(*(RECORD.c[name] for name in _NOTES))
    query = query.where(RECORD.c.league_id == league_id, RECORD.c.number == number)
    with db.reading() as session:
        stored = session.connection().execute(query).first() or (None, None)
    first, second = (_notes(stored[seat]) if seat in seats else {} for seat in (0, 1))
    return first, second


def _notes(data: bytes | None) -> Notes:
    try:
        return unpack_notes(data) if data else {}
    except ValueError:
        # No result rests on notes, so the match can be shown without them.
        return {}


def record_logs(db: Database, logs: Sequence[Log]) -> None:
    """Store what bots printed."""
    if logs:
        with db.writing() as session:
            session.add_all(logs)


def read_logs(db: Database, league_id: int, bot: int) -> Iterator[Log]:
    """One entry's logs, in schedule order."""
    query = select(Log).where(Log.league_id == league_id, Log.bot == bot)
    with db.reading() as session:
        ordered = query.order_by(col(Log.first_number), col(Log.id))
        yield from session.exec(ordered, execution_options={"yield_per": 50})
