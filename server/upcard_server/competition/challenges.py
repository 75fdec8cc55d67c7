"""Challenges: who may ask for one, and how each begins and ends.

A challenge is a league of two with a secret of its own, and its id is that league's.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from datetime import timedelta
from enum import StrEnum, auto
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from upcard_server.competition import state
from upcard_server.competition.refusal import Refused
from upcard_server.competition.state import CompetitionState
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, played
from upcard_server.store.models import Challenge, Entrant, Entry, League, Submission, now
from upcard_server.text import count

MATCHES = 6
MAX_QUEUE = 50
"""Challenges that may be waiting or playing, of all entrants together."""


class Status(StrEnum):
    """Why a challenge waits, or that it is being played, or how it has ended."""

    QUEUED = auto()
    """No director has it in hand."""
    BEHIND_CHECKS = auto()
    BEHIND_LADDER = auto()
    BEHIND_CHALLENGES = auto()
    NO_WORKER = auto()
    PLAYING = auto()
    PLAYED = auto()
    WITHDRAWN = auto()
    TOO_SLOW = auto()
    TOO_LATE = auto()
    ENTRANT_OUT = auto()
    BROKE_OFF = auto()


WAITING = (
    Status.QUEUED,
    Status.BEHIND_CHECKS,
    Status.BEHIND_LADDER,
    Status.BEHIND_CHALLENGES,
    Status.NO_WORKER,
)
UNFINISHED = col(Challenge.status).in_([status.value for status in (*WAITING, Status.PLAYING)])


class Contender(NamedTuple):
    """An entrant or a house bot, and their version on the ladder."""

    entrant: Entrant
    entry: Entry


class Offer(NamedTuple):
    """What an entrant may ask for just now."""

    opponents: list[Entrant]
    games: list[str]
    left: int
    """Of this hour's challenges."""
    refusal: str | None
    """Why they may not ask at all."""


def offer(db: Database, competition: CompetitionState, entrant_id: int) -> Offer:
    """The choices for this entrant's next challenge."""
    with db.reading() as session:
        field = _contenders(session, competition)
        left = competition.settings.challenges_per_hour - len(_last_hour(session, entrant_id))
        try:
            games = _challenger(session, competition, field, entrant_id).entry.games
        except Refused as error:
            return Offer([], [], max(left, 0), str(error))
    del field[entrant_id]
    others = [other.entrant for other in field.values() if set(games) & set(other.entry.games)]
    return Offer(others, games, left, None if others else "no other bot is in play yet.")


def ask(db: Database, entrant_id: int, opponent_id: int, game: str) -> int:
    """Queue a challenge between the versions now on the ladder. Gives its id. Raises `Refused`."""
    with db.writing() as session:
        _, competition = state.locked(session)
        field = _contenders(session, competition)
        challenger = _challenger(session, competition, field, entrant_id)
        opponent = field.get(opponent_id)
        if opponent is None or opponent is challenger:
            raise Refused("invalid", "choose another entrant who has a bot in play.", "opponent")
        if game not in challenger.entry.games:
            raise Refused("invalid", "choose one of the games that your bot plays.", "game")
        if game not in opponent.entry.games:
            words = f"{opponent.entrant.name} does not play that game. Choose another."
            raise Refused("invalid", words, "game")
        league = _store_league(session, competition, game, [challenger.entry, opponent.entry])
        session.add(
            Challenge(
                league_id=league.id,
                challenger_id=entrant_id,
                opponent_id=opponent_id,
                status=Status.QUEUED.value,
            )
        )
        return league.id


def withdraw(db: Database, challenge_id: int, entrant_id: int) -> None:
    """Stop one's own challenge, unless it has ended. Raises `Refused`."""
    with db.reading() as session:
        challenge = session.get(Challenge, challenge_id)
    if challenge is None or challenge.challenger_id != entrant_id:
        raise Refused("forbidden", "only the entrant who asked for a challenge may withdraw it.")
    end(db, challenge_id, Status.WITHDRAWN)


def unfinished(db: Database) -> list[Challenge]:
    """The queue, oldest first."""
    with db.reading() as session:
        return list(session.exec(select(Challenge).where(UNFINISHED).order_by("league_id")))


def mark(db: Database, statuses: Mapping[int, Status]) -> None:
    """Note, by id, what challenges are doing. One that has ended stays as it is."""
    if not statuses:
        return
    with db.writing() as session:
        for challenge_id, status in statuses.items():
            change = sa.update(Challenge).filter_by(league_id=challenge_id).where(UNFINISHED)
            session.connection().execute(change.values(status=status.value))


def end(db: Database, challenge_id: int, why: Status) -> None:
    """Finish it with the matches that it has. `why` counts only if some are missing."""
    with db.writing() as session:
        league = session.get_one(League, challenge_id, with_for_update=True)
        if league.finished_at is None:
            league.finished_at, league.abandoned = now(), played(session, league.id) < MATCHES
            status = why if league.abandoned else Status.PLAYED
            session.get_one(Challenge, challenge_id).status = status.value


def _contenders(session: Session, competition: CompetitionState) -> dict[int, Contender]:
    """By entrants' ids, in the order of their names."""
    query = (
        select(Entrant, Entry)
        .join(Submission, col(Submission.entrant_id) == Entrant.id)
        .join(Entry, col(Entry.submission_id) == Submission.id)
        .where(Entry.league_id == competition.ladder_id)
        .where(~col(Entry.excluded), ~col(Entrant.disqualified))
        .order_by(col(Entrant.key), col(Entry.position))
    )
    return {entrant.id: Contender(entrant, entry) for entrant, entry in session.exec(query)}


def _last_hour(session: Session, entrant_id: int) -> list[League]:
    """The leagues of the challenges that they have asked for in it, newest first."""
    query = select(League).join(Challenge).where(Challenge.challenger_id == entrant_id)
    query = query.where(League.started_at > now() - timedelta(hours=1))
    return list(session.exec(query.order_by(col(League.id).desc())))


def _challenger(
    session: Session, competition: CompetitionState, field: Mapping[int, Contender], entrant_id: int
) -> Contender:
    """The entrant, if they may ask now. Raises `Refused`."""
    most = competition.settings.challenges_per_hour
    if not most:
        raise Refused("forbidden", "the host has turned challenges off.")
    if competition.phase != "open":
        raise Refused("forbidden", "challenges are played only from the opening to the deadline.")
    if session.get_one(Entrant, entrant_id).disqualified:
        raise Refused("forbidden", "you have been disqualified. Ask the host.")
    if entrant_id not in field:
        raise Refused("forbidden", "you have no bot in play. Upload one that passes its check.")
    queue = select(func.count()).where(UNFINISHED)
    if session.scalar(queue.where(Challenge.challenger_id == entrant_id)):
        raise Refused("too_often", "your last challenge is not over. Wait for it, or withdraw it.")
    if len(earlier := _last_hour(session, entrant_id)) >= most:
        wait = earlier[most - 1].started_at + timedelta(hours=1) - now()
        minutes = count(max(math.ceil(wait.total_seconds() / 60), 1), "minute")
        words = f"the limit is {count(most, 'challenge')} an hour. Try again in {minutes}."
        raise Refused("too_often", words)
    if (session.scalar(queue) or 0) >= MAX_QUEUE:
        raise Refused("too_often", f"the queue is full, with {MAX_QUEUE} waiting. Try again later.")
    return field[entrant_id]


def _store_league(
    session: Session, competition: CompetitionState, game: str, on_ladder: list[Entry]
) -> League:
    settings = competition.settings
    rules = tuple(spec for spec in settings.rules if spec.name == game)
    # With one table, matches end one by one, and giving way costs no more than one of them.
    own = {"games": (game,), "rules": rules, "decks": "fresh", "tables": 1}
    league = state.new_league(settings.model_copy(update=own), "challenge")
    session.add(league)
    session.flush()
    league.name = f"Challenge {league.id}"
    same = {"name", "version", "source", "origin", "submission_id"}
    entries = [
        Entry(league_id=league.id, position=n, games=[game], **entry.model_dump(include=same))
        for n, entry in enumerate(on_ladder)
    ]
    stage = state.new_stage(Plan(league, entries, []), [0, 1], range(1, MATCHES // 2 + 1))
    session.add_all([*entries, stage])
    return league
