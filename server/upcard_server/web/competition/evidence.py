"""Finds one entrant's logs and forfeits, on the ladder and in the final, newest first."""

from __future__ import annotations

from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import Query
from google.protobuf.json_format import MessageToDict
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from upcard.v1 import referee_pb2
from upcard_server.competition.state import CompetitionState
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant, Entry, Log, Match, Record, Submission
from upcard_server.web.competition import schemas

PAGE_SIZE = 20

Page = Annotated[int, Query(ge=1, le=1_000_000, description=f"Of {PAGE_SIZE}, newest first.")]

_OTHER = aliased(Entry)


def logs(
    db: Database, competition: CompetitionState, entrant: Entrant, page: int
) -> list[schemas.Log]:
    """The sittings in which their bots printed something."""
    query = _theirs(select(Log, Entry.name, _OTHER.name), Log, Log.bot, Log.opponent)
    query = query.where(Log.text != "", _owned(competition, entrant)).order_by(col(Log.id).desc())
    return [
        schemas.Log(
            match=f"L{log.league_id}-{log.first_number}",
            game=log.game,
            bot=bot,
            opponent=opponent,
            seat=log.seat,
            text=log.text,
        )
        for log, bot, opponent in _page(db, query, page)
    ]


def forfeits(
    db: Database, competition: CompetitionState, entrant: Entrant, page: int
) -> list[schemas.Evidence]:
    """The matches that their bots forfeited, and none that an opponent did."""
    first = col(Match.forfeit_seat) == 0
    offender = sa.case((first, Match.bot0), else_=Match.bot1)
    other = sa.case((first, Match.bot1), else_=Match.bot0)
    same = sa.and_(col(Record.league_id) == Match.league_id, col(Record.number) == Match.number)
    query = (
        _theirs(select(Match, Record, Entry.name, _OTHER.name), Match, offender, other)
        .join(Record, same)
        .where(col(Match.forfeit_reason).is_not(None), _owned(competition, entrant))
        .order_by(col(Match.league_id).desc(), col(Match.number).desc())
    )
    return [
        schemas.Evidence(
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


def _owned(competition: CompetitionState, entrant: Entrant) -> sa.ColumnElement[bool]:
    return col(Entry.submission_id).in_(select(Submission.id).filter_by(entrant_id=entrant.id))


def _page(db: Database, query: Any, page: int) -> list[Any]:
    with db.reading() as session:
        return list(session.exec(query.offset((page - 1) * PAGE_SIZE).limit(PAGE_SIZE)))


def _turn(stored: bytes) -> dict[str, Any]:
    return MessageToDict(referee_pb2.Turn.FromString(stored))
