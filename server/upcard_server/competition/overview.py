"""Where each entrant stands: their latest submission, and the one that plays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlmodel import col, func, select

from upcard_server.competition import entrants
from upcard_server.store import models
from upcard_server.store.database import Database
from upcard_server.store.models import Challenge, Competition, Entry, Submission

RECENT_CHALLENGES = 50
"""Those whose logs and forfeits an entrant gets. Others can add any number, and each is a query."""
_PEOPLE = select(func.count()).where(~col(models.Entrant.house), ~col(models.Entrant.removed))


class Version(NamedTuple):
    """A submission, without the steps of its check."""

    number: int
    status: str
    problem: str | None


class Player(NamedTuple):
    """An entrant or a house bot that has a version in play."""

    id: int
    name: str
    house: bool
    version: int


class Entrant(BaseModel):
    """An entrant or a house bot."""

    id: int
    name: str
    email: str
    house: bool
    disqualified: bool
    in_play: int | None = Field(description="The number of the submission that plays.")
    latest: int | None = Field(description="The number of the latest submission.")
    status: str | None = Field(description="The status of the latest submission.")


class LastRating(BaseModel):
    """What a version was rated in one game when a newer one replaced it."""

    game: str
    elo: float
    low: float
    high: float


class OwnEntry(NamedTuple):
    """A version's entry in a league."""

    number: int
    entry: Entry


def own_entries(db: Database, entrant_id: int) -> list[OwnEntry]:
    """Each entry of each of the entrant's versions: rated, or in their latest challenges."""
    query = select(Submission.number, Entry).join(Entry).where(Submission.entrant_id == entrant_id)
    unrated = col(Entry.league_id).in_(select(Challenge.league_id))
    latest = query.where(unrated).order_by(col(Entry.league_id).desc()).limit(RECENT_CHALLENGES)
    with db.reading() as session:
        rows = [*session.exec(query.where(~unrated)), *session.exec(latest)]
    return [OwnEntry(*row) for row in rows]


def last_ratings(db: Database, entrant_id: int) -> defaultdict[int, list[LastRating]]:
    """Those of the entrant's replaced versions, by submission's id."""
    query = (
        select(Submission.id, Entry.last_ratings)
        .join(Entry)
        .join(Competition, col(Competition.ladder_id) == Entry.league_id)
        .where(Submission.entrant_id == entrant_id, col(Entry.excluded))
    )
    found = defaultdict(list)
    with db.reading() as session:
        for submission_id, games in session.exec(query):
            for game, figures in (games or {}).items():
                elo, low, high = (round(figure, 1) for figure in figures)
                found[submission_id].append(LastRating(game=game, elo=elo, low=low, high=high))
    return found


def versions(db: Database) -> defaultdict[int, list[Version]]:
    """By entrant's id, newest first."""
    query = select(Submission.entrant_id, Submission.number, Submission.status, Submission.problem)
    found = defaultdict(list)
    with db.reading() as session:
        for who, *version in session.exec(query.order_by(col(Submission.id).desc())):
            found[who].append(Version._make(version))
    return found


def players(db: Database) -> tuple[list[Player], int]:
    """By name; and how many entrants there are, with or without a bot. Most pages ask."""
    who = models.Entrant
    query = select(who.id, who.name, who.house, func.max(Submission.number)).join(Submission)
    query = query.where(Submission.status == "passed", ~col(who.disqualified))
    with db.reading() as session:
        rows = session.connection().execute(query.group_by(col(who.id)).order_by(col(who.key)))
        return list(map(Player._make, rows.all())), session.exec(_PEOPLE).one()


def last_passed(newest_first: Sequence[Version | Submission]) -> int | None:
    """The number of the newest that passed its check."""
    return next((version.number for version in newest_first if version.status == "passed"), None)


def entrant_row(entrant: models.Entrant, newest_first: Sequence[Version | Submission]) -> Entrant:
    """The entrant who made these submissions."""
    return Entrant(
        **entrant.model_dump(),
        in_play=None if entrant.disqualified else last_passed(newest_first),
        latest=newest_first[0].number if newest_first else None,
        status=newest_first[0].status if newest_first else None,
    )


def entrant_rows(db: Database) -> list[Entrant]:
    """All entrants and house bots, by name."""
    theirs = versions(db)
    return [entrant_row(entrant, theirs[entrant.id]) for entrant in entrants.everyone(db)]


def entrant_by_id(db: Database, entrant_id: int) -> models.Entrant | None:
    """The entrant with this id, if there is one."""
    with db.reading() as session:
        found = session.get(models.Entrant, entrant_id)
    return None if found is None or found.removed else found


def counts(db: Database) -> tuple[int, dict[str, int]]:
    """How many entrants there are without the house bots, and submissions of each status."""
    by_status = select(Submission.status, func.count()).group_by(col(Submission.status))
    with db.reading() as session:
        return session.exec(_PEOPLE).one(), dict(session.exec(by_status).all())
