"""Finds one entrant's logs and forfeits, on the ladder and in the final, newest first."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa
from google.protobuf.json_format import MessageToDict
from pydantic import BaseModel, Field
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from upcard.v1 import referee_pb2
from upcard_server.records import Reason
from upcard_server.store import models
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant, Entry, Match, Record, Submission

PAGE_SIZE = 20
_OTHER = aliased(Entry)


class Log(BaseModel):
    """What a bot printed in one sitting."""

    match: str = Field(description="The id of the sitting's first match.")
    game: str
    bot: str
    opponent: str
    seat: int
    text: str


class Evidence(BaseModel):
    """A forfeit, as the one who forfeited may see it."""

    match: str
    game: str
    bot: str
    opponent: str
    reason: Reason
    detail: str
    log: str
    turn: dict[str, Any] | None = Field(description="The turn that it owed an answer to.")


def logs(db: Database, entrant: Entrant, page: int) -> list[Log]:
    """The sittings in which their bots printed something."""
    stored = models.Log
    query = _theirs(select(stored, Entry.name, _OTHER.name), stored, stored.bot, stored.opponent)
    query = query.where(stored.text != "", _owned(entrant)).order_by(col(stored.id).desc())
    return [
        Log(
            match=f"L{log.league_id}-{log.first_number}",
            game=log.game,
            bot=bot,
            opponent=opponent,
            seat=log.seat,
            text=log.text,
        )
        for log, bot, opponent in _page(db, query, page)
    ]


def forfeits(db: Database, entrant: Entrant, page: int) -> list[Evidence]:
    """The matches that their bots forfeited, and none that an opponent did."""
    first = col(Match.forfeit_seat) == 0
    offender = sa.case((first, Match.bot0), else_=Match.bot1)
    other = sa.case((first, Match.bot1), else_=Match.bot0)
    same = sa.and_(col(Record.league_id) == Match.league_id, col(Record.number) == Match.number)
    query = (
        _theirs(select(Match, Record, Entry.name, _OTHER.name), Match, offender, other)
        .join(Record, same)
        .where(col(Match.forfeit_reason).is_not(None), _owned(entrant))
        .order_by(col(Match.league_id).desc(), col(Match.number).desc())
    )
    return [
        Evidence(
            match=f"L{match.league_id}-{match.number}",
            game=match.game,
            bot=bot,
            opponent=opponent,
            reason=match.forfeit_reason,
            detail=record.forfeit_detail or "",
            log=record.forfeit_log or "",
            turn=_turn(record.forfeit_turn) if record.forfeit_turn else None,
        )
        for match, record, bot, opponent in _page(db, query, page)
    ]


def _theirs(query: Any, table: Any, bot: Any, opponent: Any) -> Any:
    """The query, with each row's own entry and its opponent's."""
    return (
        query.select_from(table)
        .join(Entry, (Entry.league_id == table.league_id) & (Entry.position == bot))
        .join(_OTHER, (_OTHER.league_id == table.league_id) & (_OTHER.position == opponent))
    )


def _owned(entrant: Entrant) -> sa.ColumnElement[bool]:
    return col(Entry.submission_id).in_(select(Submission.id).filter_by(entrant_id=entrant.id))


def _page(db: Database, query: Any, page: int) -> list[Any]:
    with db.reading() as session:
        return list(session.exec(query.offset((page - 1) * PAGE_SIZE).limit(PAGE_SIZE)))


def _turn(stored: bytes) -> dict[str, Any]:
    return MessageToDict(referee_pb2.Turn.FromString(stored))
