"""Stores and finds leagues, with their entries, schedules and ratings."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, func, select

from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.models import Anchor, Challenge, Entry, League, Match, Rating, Stage, now
from upcard_server.store.stages import LazyStages, read_stages

LISTED = col(League.id).not_in(select(Challenge.league_id))
"""Leaves out challenges, which are found only by their ids."""


@dataclass(frozen=True)
class Plan:
    """A league, who is in it and what they are to play."""

    league: League
    entries: list[Entry]
    """By position."""
    stages: list[Stage] | LazyStages

    @property
    def size(self) -> int:
        """How many matches are scheduled."""
        if isinstance(self.stages, LazyStages) and (size := self.stages.unread_size) is not None:
            return size
        return sum(stage.size for stage in self.stages)

    def stages_with_round(self, round_: int) -> list[Stage]:
        """Those that play this round."""
        if isinstance(self.stages, LazyStages) and self.stages.unread_size is not None:
            return self.stages.unread_with_round(round_)
        return [stage for stage in self.stages if 0 <= round_ - stage.first_round < stage.rounds]

    @property
    def names(self) -> list[str]:
        """The bots' names, by position."""
        return [entry.name for entry in self.entries]


def create_league(db: Database, plan: Plan) -> None:
    """Store a new league, and give it its id."""
    with db.writing() as session:
        session.add(plan.league)
        session.flush()
        plan.league.name = plan.league.name or f"league-{plan.league.id}"
        _add(session, plan.league.id, [*plan.entries, *plan.stages])


def extend_league(
    db: Database, plan: Plan, rows: Sequence[Entry | Stage], reopen: bool = False
) -> bool:
    """Add entries and stages, to the database and to `plan`.

    A finished league's secret is out, so without `reopen` it takes none, and this gives False.
    """
    try:
        with db.writing() as session:
            league = session.get_one(League, plan.league.id, with_for_update=True)
            if reopen and not league.abandoned:
                league.finished_at = None
            if league.finished_at is None:
                _add(session, league.id, rows)
    except IntegrityError:
        raise InputError(
            f"{plan.league.name} has just been extended by another command. Try again."
        ) from None
    plan.league.finished_at = league.finished_at
    if league.finished_at is None:
        plan.entries.extend(row for row in rows if isinstance(row, Entry))
        plan.stages.extend(row for row in rows if isinstance(row, Stage))
    return league.finished_at is None


def set_excluded(db: Database, league_id: int, positions: Collection[int], excluded: bool) -> None:
    """Take entries and their matches out of the ratings, or put them back."""
    if not positions:
        return
    change = sa.update(Entry).where(
        col(Entry.league_id) == league_id,
        col(Entry.position).in_(list(positions)),
        col(Entry.excluded) != excluded,
    )
    with db.writing() as session:
        session.get_one(League, league_id, with_for_update=True)
        connection = session.connection()
        if connection.execute(change.values(excluded=excluded)).rowcount:
            connection.execute(sa.delete(Rating).where(col(Rating.league_id) == league_id))


def excluded_positions(session: Session, league_id: int) -> frozenset[int]:
    """The entries that are left out of the ratings."""
    query = select(Entry.position).where(Entry.league_id == league_id, col(Entry.excluded))
    return frozenset(session.exec(query))


def anchor_of(session: Session, league_id: int) -> Anchor | None:
    """The league's anchor, which in a competition may have moved since its plan was read."""
    return session.get_one(League, league_id).options.anchor


def set_anchor(session: Session, league_id: int, anchor: Anchor | None) -> None:
    """Change the anchor, and drop the ratings that were fitted to another."""
    league = session.get_one(League, league_id, with_for_update=True)
    if league.options.anchor != anchor:
        league.options = league.options.model_copy(update={"anchor": anchor})
        session.connection().execute(sa.delete(Rating).where(col(Rating.league_id) == league_id))


def keep_last_ratings(
    db: Database, league_id: int, ratings: Mapping[int, Sequence[Rating]]
) -> None:
    """Note, by position, the ratings of entries that are about to be excluded."""
    with db.writing() as session:
        for position, own in ratings.items():
            entry = session.get_one(Entry, (league_id, position))
            entry.last_ratings = {r.game: [r.elo, r.low, r.high] for r in own}


def _add(session: Session, league_id: int, rows: Sequence[Entry | Stage]) -> None:
    for row in rows:
        row.league_id = league_id
    session.add_all(rows)


def finish_league(db: Database, league_id: int) -> None:
    """Mark the league as finished, if every scheduled match is stored."""
    with db.writing() as session:
        league = session.get_one(League, league_id, with_for_update=True)
        size = session.scalar(select(func.sum(Stage.size)).where(Stage.league_id == league_id))
        if league.finished_at is None and played(session, league_id) >= (size or 0):
            league.finished_at = now()


def abandon_league(db: Database, league_id: int) -> None:
    """Finish the league as it stands, unless it has finished. It takes no more matches."""
    with db.writing() as session:
        league = session.get_one(League, league_id, with_for_update=True)
        if league.finished_at is None:
            league.finished_at, league.abandoned = now(), True


def is_abandoned(db: Database, league_id: int) -> bool:
    """Whether it is by now, which another command may have seen to."""
    with db.reading() as session:
        return session.exec(select(League.abandoned).where(League.id == league_id)).one()


def played(session: Session, league_id: int) -> int:
    """How many matches are stored."""
    return session.scalar(select(func.count()).where(Match.league_id == league_id)) or 0


def load_plan(db: Database, typed: str | None) -> Plan:
    """The league with this name or id, or else the latest. "L7" is always the id 7."""
    latest = select(League).where(LISTED).order_by(col(League.id).desc()).limit(1)
    number = re.fullmatch(r"([Ll]?)([0-9]{1,9})", typed or "")
    with db.reading() as session:
        league = None
        if typed is None:
            league = session.exec(latest).first()
        elif not (number and number[1]):
            league = session.exec(latest.where(League.name == typed)).first()
        if league is None and number:
            league = session.get(League, int(number[2]))
        if league is None and typed is None:
            raise InputError(f"{db.label} has no leagues yet. Run `upcard league` first.")
        if league is None:
            raise InputError(f'{db.label} has no league "{typed}". `upcard leagues` lists them.')
        return read_plan(db, session, league.id)


def plan_by_id(db: Database, league_id: int) -> Plan:
    """The league with this id, which must be there."""
    with db.reading() as session:
        return read_plan(db, session, league_id)


def read_plan(db: Database, session: Session, league_id: int) -> Plan:
    """The league as this session sees it."""
    entries = select(Entry).where(Entry.league_id == league_id).order_by(col(Entry.position))
    league = session.get_one(League, league_id)
    return Plan(league, list(session.exec(entries)), read_stages(db, session, league_id))


@dataclass(frozen=True)
class LeagueSummary:
    """One line of the list of leagues."""

    league: League
    bots: int
    played: int
    scheduled: int


def summarize(db: Database, plan: Plan) -> LeagueSummary:
    """How far this league has got."""
    with db.reading() as session:
        count = played(session, plan.league.id)
    return LeagueSummary(plan.league, len(plan.entries), count, plan.size)


def list_leagues(db: Database) -> list[LeagueSummary]:
    """Every league but the challenges, oldest first."""
    bots = select(func.count()).where(Entry.league_id == League.id).scalar_subquery()
    done = select(func.count()).where(Match.league_id == League.id).scalar_subquery()
    size = select(func.sum(Stage.size)).where(Stage.league_id == League.id).scalar_subquery()
    with db.reading() as session:
        rows = session.exec(select(League, bots, done, size).where(LISTED).order_by(col(League.id)))
        return [LeagueSummary(league, b, d, int(s or 0)) for league, b, d, s in rows]


def stored_ratings(session: Session, league_id: int) -> list[Rating]:
    """The ratings as last saved, which may be out of date."""
    return list(session.exec(select(Rating).where(Rating.league_id == league_id)))


def save_ratings(
    db: Database,
    league_id: int,
    ratings: Sequence[Rating],
    excluded: frozenset[int],
    anchor: Anchor | None = None,
) -> None:
    """Replace the league's ratings, if their fit's `excluded` and `anchor` still are the ones."""
    with db.writing() as session:
        league = session.get_one(League, league_id, with_for_update=True)
        if excluded != excluded_positions(session, league_id) or anchor != league.options.anchor:
            return
        connection = session.connection()
        connection.execute(sa.delete(Rating).where(col(Rating.league_id) == league_id))
        if ratings:
            connection.execute(sa.insert(Rating), [rating.model_dump() for rating in ratings])
