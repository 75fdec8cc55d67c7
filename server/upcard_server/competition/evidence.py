"""Finds one entrant's logs and forfeits, in all of the competition's leagues, newest first."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from google.protobuf.json_format import MessageToDict
from pydantic import BaseModel, Field
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from upcard.v1 import referee_pb2
from upcard_server.competition.overview import OwnEntry, own_entries
from upcard_server.records import Forfeit, Reason
from upcard_server.store import models
from upcard_server.store.database import Database
from upcard_server.store.matches import MATCH, PlayedMatch, numbered_matches
from upcard_server.store.models import Entrant, Entry, League

PAGE_SIZE = 20
_CANDIDATES = 10
"""How many of the latest forfeits are searched for one that has a turn."""
_OWN, _OTHER = aliased(Entry), aliased(Entry)


class Log(BaseModel):
    """What one process of a bot's printed."""

    match: str = Field(description="The id of its first match.")
    game: str
    bot: str
    opponent: str = Field(description="In that match.")
    seat: int = Field(description="In that match.")
    other_opponents: int = Field(description="How many more the same process played.")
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


class Forfeited(NamedTuple):
    """A match that an entrant's bot forfeited. It holds hidden cards, so it is never sent whole."""

    league: League
    match: PlayedMatch
    forfeit: Forfeit
    names: list[str]
    """By seat."""

    @property
    def id(self) -> str:
        """Such as "L1-17"."""
        return f"L{self.league.id}-{self.match.record.number}"


class Fault(NamedTuple):
    """A version's forfeits for one reason."""

    matches: int
    example: Forfeited


def logs(db: Database, entrant: Entrant, page: int) -> list[Log]:
    """The sittings in which their bots printed something."""
    stored = models.Log
    theirs = [
        (col(stored.league_id) == league_id) & col(stored.bot).in_(bots)
        for league_id, bots in _by_league(own_entries(db, entrant.id))
    ]
    ids = select(stored.id).where(sa.or_(sa.false(), *theirs), stored.text != "")
    newest = col(stored.id).desc()
    ids = ids.order_by(newest).offset((page - 1) * PAGE_SIZE).limit(PAGE_SIZE)
    query = select(stored, _OWN.name, _OTHER.name).where(col(stored.id).in_(ids)).order_by(newest)
    for entry, bot in (_OWN, stored.bot), (_OTHER, stored.opponent):
        query = query.join(
            entry, (col(entry.league_id) == stored.league_id) & (entry.position == bot)
        )
    with db.reading() as session:
        return [
            Log(
                match=f"L{log.league_id}-{log.first_number}",
                game=log.game,
                bot=bot,
                opponent=opponent,
                seat=log.seat,
                other_opponents=log.other_opponents,
                text=log.text,
            )
            for log, bot, opponent in session.exec(query)
        ]


def forfeits(db: Database, entrant: Entrant, page: int) -> list[Evidence]:
    """The same as `forfeited`, with only what the entrant may see."""
    return [
        Evidence(
            match=lost.id,
            game=lost.match.game,
            bot=lost.names[lost.forfeit.seat],
            opponent=lost.names[1 - lost.forfeit.seat],
            reason=lost.forfeit.reason,
            detail=lost.forfeit.detail,
            log=lost.forfeit.log,
            turn=_turn(lost.forfeit.turn) if lost.forfeit.turn else None,
        )
        for lost in forfeited(db, entrant, page)
    ]


def forfeited(db: Database, entrant: Entrant, page: int) -> list[Forfeited]:
    """The matches that their bots forfeited, and none that an opponent did."""
    found: list[Forfeited] = []
    skip = (page - 1) * PAGE_SIZE
    for league_id, bots in _by_league(own_entries(db, entrant.id)):
        numbers = _latest(db, league_id, bots, list(Reason), skip + PAGE_SIZE - len(found))
        found += _read(db, league_id, numbers[skip:])
        skip = max(skip - len(numbers), 0)
    return found


def one_forfeit(db: Database, entrant: Entrant, league_id: int, number: int) -> Forfeited | None:
    """This match, if it is one that their bot forfeited."""
    bots = dict(_by_league(own_entries(db, entrant.id))).get(league_id)
    found = _read(db, league_id, [number]) if bots else []
    return next((f for f in found if bots and f.match.bots[f.forfeit.seat] in bots), None)


def faults(db: Database, entries: Sequence[OwnEntry]) -> list[Fault]:
    """The forfeits of these entries by reason, commonest first, each with a recent example."""
    found: dict[Reason, Fault] = {}
    for league_id, bots in _by_league(entries):
        query = sa.select(MATCH.c.forfeit_reason, sa.func.count())
        query = query.where(*_lost(league_id, bots, list(Reason))).group_by(MATCH.c.forfeit_reason)
        with db.reading() as session:
            counts = [(Reason(word), n) for word, n in session.connection().execute(query)]
        for reason, matches in counts:
            if known := found.get(reason):
                found[reason] = Fault(known.matches + matches, known.example)
            else:
                latest = _read(db, league_id, _latest(db, league_id, bots, [reason], _CANDIDATES))
                found[reason] = Fault(matches, max(latest, key=lambda f: bool(f.forfeit.turn)))
    return sorted(found.values(), key=lambda fault: -fault.matches)


def _by_league(entries: Sequence[OwnEntry]) -> Iterator[tuple[int, list[int]]]:
    """The newest league first, with the entries' positions in it."""
    for league_id in sorted({entry.league_id for _, entry in entries}, reverse=True):
        yield league_id, [entry.position for _, entry in entries if entry.league_id == league_id]


def _lost(
    league_id: int, bots: Collection[int], reasons: Collection[Reason]
) -> list[sa.ColumnElement[bool]]:
    """Conditions that the index of forfeits answers alone."""
    offender = sa.case((MATCH.c.forfeit_seat == 0, MATCH.c.bot0), else_=MATCH.c.bot1)
    why = MATCH.c.forfeit_reason.in_(list(map(str, reasons)))
    return [MATCH.c.league_id == league_id, why, offender.in_(bots)]


def _latest(
    db: Database, league_id: int, bots: Collection[int], reasons: Collection[Reason], most: int
) -> list[int]:
    # Sorted by the bare column, it would walk through all matches to save itself the sorting.
    newest = (MATCH.c.number + 0).desc()
    query = sa.select(MATCH.c.number).where(*_lost(league_id, bots, reasons))
    with db.reading() as session:
        return list(session.connection().scalars(query.order_by(newest).limit(most)))


def _read(db: Database, league_id: int, numbers: Sequence[int]) -> list[Forfeited]:
    """Those of these matches that were forfeited, newest first."""
    matches = sorted(numbered_matches(db, league_id, numbers), key=lambda m: -m.record.number)
    seated = col(Entry.position).in_({bot for match in matches for bot in match.bots})
    query = select(Entry.position, Entry.name).where(Entry.league_id == league_id, seated)
    with db.reading() as session:
        league, names = session.get_one(League, league_id), dict(session.exec(query).all())
    return [
        Forfeited(league, match, match.record.forfeit, [names[bot] for bot in match.bots])
        for match in matches
        if match.record.forfeit
    ]


def _turn(stored: bytes) -> dict[str, Any]:
    return MessageToDict(referee_pb2.Turn.FromString(stored))
