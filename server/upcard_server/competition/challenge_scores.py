"""How challenges stand: who plays whom, the matches so far, and the place in the queue."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from upcard_server.competition.challenges import UNFINISHED, WAITING, Status
from upcard_server.store.database import Database
from upcard_server.store.models import Challenge, Entrant, Entry, League, Match, Submission

PAGE_SIZE = 20


class Side(NamedTuple):
    """One of the two, and the number of the version that plays."""

    entrant: Entrant
    version: int


class Outcome(NamedTuple):
    """One match. Its 0 is the challenger and its 1 the opponent, whatever their seats were."""

    score: tuple[int, int]
    winner: int | None
    forfeiter: int | None
    forfeit_reason: str | None


@dataclass(frozen=True)
class Scorecard:
    """A challenge at one moment."""

    league: League
    status: Status
    sides: list[Side]
    """The challenger, then the opponent."""
    outcomes: dict[int, Outcome]
    """By the matches' numbers."""
    ahead: int
    """How many unfinished challenges are older."""

    @property
    def waiting(self) -> bool:
        """Whether it is neither being played nor over."""
        return self.status in WAITING

    def wins(self, side: int | None) -> int:
        """The matches that this side has won; for None, the draws."""
        return sum(outcome.winner == side for outcome in self.outcomes.values())


def find(db: Database, challenge_id: int) -> Scorecard | None:
    """The challenge with this id, if there is one."""
    return next(iter(_scorecards(db, col(Challenge.league_id) == challenge_id, 1)), None)


def newest(db: Database, entrant_id: int | None, page: int = 1) -> list[Scorecard]:
    """One page of those that an entrant has given or received, or else of everybody's."""
    given, received = col(Challenge.challenger_id), col(Challenge.opponent_id)
    theirs = (given == entrant_id) | (received == entrant_id)
    return _scorecards(db, sa.true() if entrant_id is None else theirs, page)


def _scorecards(db: Database, wanted: sa.ColumnElement[bool], page: int) -> list[Scorecard]:
    query = select(League, Challenge.status).join(Challenge).where(wanted)
    query = query.order_by(col(League.id).desc()).offset((page - 1) * PAGE_SIZE).limit(PAGE_SIZE)
    with db.reading() as session:
        queue = session.exec(select(Challenge.league_id).where(UNFINISHED)).all()
        cards = {
            league.id: Scorecard(league, Status(status), [], {}, sum(n < league.id for n in queue))
            for league, status in session.exec(query)
        }
        sides = select(Entry.league_id, Entrant, Submission.number).select_from(Entry)
        sides = sides.join(Submission).join(Entrant).where(col(Entry.league_id).in_(cards))
        for league_id, entrant, version in session.exec(sides.order_by(col(Entry.position))):
            cards[league_id].sides.append(Side(entrant, version))
        for match in session.exec(select(Match).where(col(Match.league_id).in_(cards))):
            cards[match.league_id].outcomes[match.number] = _outcome(match)
    return list(cards.values())


def _outcome(match: Match) -> Outcome:
    def side(seat: int | None) -> int | None:
        return None if seat is None else (match.bot0, match.bot1)[seat]

    score = (match.score1, match.score0) if match.bot0 else (match.score0, match.score1)
    return Outcome(score, side(match.winner), side(match.forfeit_seat), match.forfeit_reason)
