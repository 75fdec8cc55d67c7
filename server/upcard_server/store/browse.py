"""The queries behind the web site."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from upcard_server.records import Reason
from upcard_server.store.database import Database
from upcard_server.store.leagues import LISTED, Plan, excluded_positions, read_plan
from upcard_server.store.matches import MATCH
from upcard_server.store.models import Entrant, Entry, League, Log, Match, Rating, Stage, Submission

Result = Literal["win", "draw", "loss", "forfeit"]
_POSITIONS = range(2**31)
"""What the columns can hold: a number beyond it is an error to a database, not a mismatch."""


@dataclass(frozen=True)
class MatchFilter:
    """Which matches to list. Bots are positions."""

    game: str | None = None
    bot: int | None = None
    opponent: int | None = None
    result: Result | None = None
    """With a `bot`, it is that bot's win, loss or forfeit."""


class MoveTimes(NamedTuple):
    """One bot's use of the clock in one game, in seconds."""

    game: str
    moves: int
    mean: float
    slowest: float


class Rated(NamedTuple):
    """As much of a rating as says who came first."""

    game: str
    bot: int
    name: str
    elo: float
    group: int


class Member(NamedTuple):
    """An entry that is neither replaced nor disqualified."""

    name: str
    house: bool
    source: str
    """May be a path, and so is not for the public."""


def ping(db: Database) -> None:
    """Raise `DatabaseFailure` unless the leagues can be read."""
    with db.reading() as session:
        session.exec(select(League.id).limit(1)).first()


def find_plan(db: Database, league_id: int) -> Plan | None:
    """The league with this id, if there is one."""
    with db.reading() as session:
        return read_plan(db, session, league_id) if session.get(League, league_id) else None


def stored_elos(db: Database) -> dict[int, list[Rated]]:
    """The stored ratings in brief, by league's id."""
    its_entry = (col(Entry.league_id) == Rating.league_id) & (col(Entry.position) == Rating.bot)
    brief = col(Rating.game), col(Rating.bot), col(Entry.name), col(Rating.elo), col(Rating.group)
    query = sa.select(col(Rating.league_id), *brief).join(Entry, its_entry)
    found: dict[int, list[Rated]] = {}
    with db.reading() as session:
        for league_id, *rated in session.connection().execute(query):
            found.setdefault(league_id, []).append(Rated._make(rated))
    return found


def unsure_leads(db: Database, sure: float) -> set[tuple[int, str]]:
    """The leagues' ids and games whose first bot has less than this chance to be above the next."""
    query = select(Rating.league_id, Rating.game)
    with db.reading() as session:
        rows = session.exec(query.where(Rating.rank == 1, col(Rating.above_next) < sure))
        return {(league_id, game) for league_id, game in rows}


def members(db: Database, league_id: int | None = None) -> dict[int, list[Member]]:
    """By league's id, for one league or for all. House bots come last."""
    house = sa.func.coalesce(col(Entrant.house), False)
    query = sa.select(col(Entry.league_id), col(Entry.name), house, col(Entry.source))
    query = query.select_from(Entry).outerjoin(Submission).outerjoin(Entrant)
    query = query.where(~col(Entry.excluded))
    if league_id is not None:
        query = query.where(col(Entry.league_id) == league_id)
    found: dict[int, list[Member]] = {}
    with db.reading() as session:
        for league, *member in session.connection().execute(query.order_by(col(Entry.position))):
            found.setdefault(league, []).append(Member._make(member))
    return {league: sorted(field, key=lambda m: m.house) for league, field in found.items()}


def has_rated_matches_left(db: Database, league_id: int) -> bool:
    """Whether a ladder, whose stages are each for two bots, has yet to play a match that counts."""
    with db.reading() as session:
        out = excluded_positions(session, league_id)
        stages = session.exec(select(Stage.bots, Stage.size).where(Stage.league_id == league_id))
        due = sum(size for bots, size in stages if out.isdisjoint(bots))
        rated = MATCH.c.league_id == league_id, MATCH.c.bot0.not_in(out), MATCH.c.bot1.not_in(out)
        return (session.scalar(sa.select(sa.func.count()).where(*rated)) or 0) < due


def entrants_entries(db: Database, league_id: int) -> list[Entry]:
    """The entries of a ladder or a final that are neither excluded nor house bots."""
    query = select(Entry).join(Submission).join(Entrant).where(Entry.league_id == league_id)
    with db.reading() as session:
        return list(session.exec(query.where(~col(Entry.excluded), ~col(Entrant.house))))


def latest_entries(db: Database, limit: int) -> list[tuple[Entry, League]]:
    """The entries of the newest leagues, newest first."""
    query = select(Entry, League).join(League).where(LISTED).order_by(col(Entry.league_id).desc())
    with db.reading() as session:
        return list(session.exec(query.order_by(col(Entry.position)).limit(limit)))


def latest_log(db: Database, league_id: int, bot: int) -> Log | None:
    """The last sitting in which the bot printed anything."""
    logs = select(Log).where(Log.league_id == league_id, Log.bot == bot, Log.text != "")
    with db.reading() as session:
        return session.exec(logs.order_by(col(Log.id).desc()).limit(1)).first()


def match_results(db: Database, league_id: int, numbers: Collection[int]) -> list[Match]:
    """These matches without their records, in schedule order."""
    query = select(Match).where(Match.league_id == league_id, col(Match.number).in_(numbers))
    with db.reading() as session:
        return list(session.exec(query.order_by(col(Match.number))))


def find_matches(
    db: Database, league_id: int, wanted: MatchFilter, page: int = 1, size: int = 50
) -> tuple[list[Match], int]:
    """One page of the matches that pass, in schedule order, and how many pass in all."""
    conditions = [MATCH.c.league_id == league_id, *conditions_of(wanted)]
    offset = (page - 1) * size
    with db.reading() as session:
        total = session.scalar(sa.select(sa.func.count()).where(*conditions)) or 0
        if not 0 <= offset < total:
            return [], total
        query = select(Match).where(*conditions).order_by(col(Match.number))
        return list(session.exec(query.offset(offset).limit(min(size, total - offset)))), total


def conditions_of(wanted: MatchFilter) -> list[sa.ColumnElement[bool]]:
    """The filter as conditions on `MATCH`."""
    bots = [bot for bot in (wanted.bot, wanted.opponent) if bot is not None]
    if any(bot not in _POSITIONS for bot in bots) or not (wanted.game or "").isprintable():
        return [sa.false()]
    conditions = [] if wanted.game is None else [MATCH.c.game == wanted.game]
    if wanted.result == "draw":
        conditions.append(MATCH.c.winner.is_(None))
    elif wanted.result == "forfeit":
        conditions.append(MATCH.c.forfeit_reason.in_(list(map(str, Reason))))
    elif wanted.result:
        conditions.append(MATCH.c.winner.is_not(None))
    if bots:
        conditions.append(_seated(wanted, 0) | _seated(wanted, 1))
    return conditions


def _seated(wanted: MatchFilter, seat: int) -> sa.ColumnElement[bool]:
    """What must hold if `wanted.bot` has this seat."""
    conditions = []
    if wanted.opponent is not None:
        conditions.append(MATCH.c[f"bot{1 - seat}"] == wanted.opponent)
    if wanted.bot is not None:
        conditions.append(MATCH.c[f"bot{seat}"] == wanted.bot)
        if wanted.result == "forfeit":
            conditions.append(MATCH.c.forfeit_seat == seat)
    if wanted.result in ("win", "loss"):
        conditions.append(MATCH.c.winner == (seat if wanted.result == "win" else 1 - seat))
    return sa.and_(*conditions)


def move_times(db: Database, league_id: int, bot: int) -> list[MoveTimes]:
    """For each game in which the bot has moved, how long it took."""
    if bot not in _POSITIONS:
        return []
    moves, seconds, slowest = (
        sa.case((MATCH.c.bot0 == bot, MATCH.c[f"{name}0"]), else_=MATCH.c[f"{name}1"])
        for name in ("moves", "seconds", "slowest")
    )
    query = (
        sa.select(MATCH.c.game, sa.func.sum(moves), sa.func.sum(seconds), sa.func.max(slowest))
        .where(MATCH.c.league_id == league_id, (MATCH.c.bot0 == bot) | (MATCH.c.bot1 == bot))
        .group_by(MATCH.c.game)
        .order_by(sa.func.min(MATCH.c.number))
    )
    with db.reading() as session:
        rows = session.connection().execute(query)
        return [MoveTimes(game, n, total / n, worst) for game, n, total, worst in rows if n]
