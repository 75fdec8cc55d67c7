"""What a duel's pairs show besides the verdict: Elo, luck, forfeits and NEW's worst deals."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from upcard_server.errors import InputError
from upcard_server.league.duel import Duel, half_points, seat_of_new
from upcard_server.league.first_difference import Difference, first_difference
from upcard_server.ratings.sprt import Verdict, elo_interval, mean_score
from upcard_server.records import MatchRecord, unpack_deals
from upcard_server.results.matches import match_id
from upcard_server.store.database import Database
from upcard_server.store.matches import MATCH, read_matches

_WORST_DEALS = 3
"""For each game, since their points do not compare."""
_FIRST, _SECOND = np.indices((3, 3))


class Figures(BaseModel):
    """How NEW did in some pairs. An Elo figure is None if it is infinite."""

    pairs: int
    pairs_by_score: list[int]
    score: float
    elo: float | None
    low: float | None
    high: float | None
    luck_removed: float | None


class _Game(BaseModel):
    game: str


class GameFigures(Figures, _Game):
    """The same for one game. The fields of the last base class come first."""


class Forfeits(BaseModel):
    """One bot's forfeits for one reason, and the id of the first."""

    bot: str
    reason: str
    matches: int
    first: str


class WorstDeal(BaseModel):
    """A deal in which OLD did better than NEW with the same cards."""

    game: str
    matches: list[str]
    deal: int
    points_lost: int
    move: int
    """The first that differs. Its number is the same in both matches, and so is its seat."""
    seat: int
    new_move: str
    old_move: str

    @property
    def new_match(self) -> str:
        """The one in which NEW made that move."""
        return self.matches[self.seat]


class _Heading(BaseModel):
    league: str
    new: str
    old: str
    verdict: Verdict


class DuelReport(Figures, _Heading):
    """A duel's row."""

    llr: float
    llr_bounds: list[float]
    elo0: float
    elo1: float
    alpha: float
    beta: float
    model: str
    games: list[GameFigures]
    forfeits: list[Forfeits]
    rests_on_forfeits: bool
    worst_deals: list[WorstDeal]


class _Loss(NamedTuple):
    points: int
    number: int
    """The first match of the pair."""
    deal: int
    difference: Difference


@dataclass
class _GamePairs:
    """One game's pairs."""

    joint: NDArray[np.float64] = field(default_factory=lambda: np.zeros((3, 3)))
    """By NEW's half points in the first match and in the second."""
    worst: list[_Loss] = field(default_factory=list)

    def counts(self) -> NDArray[np.float64]:
        return np.bincount((_FIRST + _SECOND).ravel(), self.joint.ravel()).astype(float)

    def scatter(self) -> NDArray[np.float64]:
        """The pairs' sum of squares, and what it would be with unrelated decks."""
        singles = self.joint.sum(axis=0) + self.joint.sum(axis=1)
        return np.array([_squares(self.counts()), _squares(singles)])


def report(db: Database, duel: Duel, deals: bool = True) -> DuelReport:
    """Covers the pairs that count, and no others. Without `deals`, it quickly leaves those out."""
    plan, test = duel.plan, duel.test
    games: defaultdict[str, _GamePairs] = defaultdict(_GamePairs)
    forfeits: Counter[tuple[int, str]] = Counter()
    examples: dict[tuple[int, str], int] = {}
    played_out = np.zeros(5)
    counted = MATCH.c.number <= 2 * test.pairs
    results = _results(db, plan.league.id, counted)
    for pair in zip(results, results, strict=True):
        halves = [half_points(match.number, match.winner) for match in pair]
        games[pair[0].game].joint[halves[0], halves[1]] += 1
        forfeited = [match for match in pair if match.forfeit_reason]
        for match in forfeited:
            key = match.forfeit_seat ^ seat_of_new(match.number), match.forfeit_reason
            forfeits[key] += 1
            examples.setdefault(key, match.number)
        if not forfeited:
            played_out[sum(halves)] += 1
    stored = read_matches(db, plan.league.id, counted) if deals else iter(())
    for (game, _, first), (_, _, second) in zip(stored, stored, strict=True):
        if not first.forfeit and not second.forfeit:
            losses = [*games[game].worst, *_losses(first, second)]
            games[game].worst = heapq.nlargest(_WORST_DEALS, losses, key=lambda loss: loss.points)
    (lower, upper), fair_ratio = test.hypotheses.bounds, test.hypotheses.ratio(played_out)
    offenders = {bot for bot, _ in forfeits}
    return DuelReport(
        league=f"L{plan.league.id}",
        new=plan.names[0],
        old=plan.names[1],
        verdict=test.verdict,
        **vars(_figures(test.counts, sum(pairs.scatter() for pairs in games.values()))),
        llr=round(test.ratio, 3),
        llr_bounds=[round(lower, 3), round(upper, 3)],
        **asdict(test.hypotheses),
        games=[
            GameFigures(game=game, **vars(_figures(pairs.counts(), pairs.scatter())))
            for game, pairs in games.items()
        ],
        forfeits=[
            Forfeits(
                bot=plan.names[bot],
                reason=reason,
                matches=matches,
                first=match_id(plan, examples[bot, reason]),
            )
            for (bot, reason), matches in sorted(forfeits.items())
        ],
        rests_on_forfeits={
            Verdict.BETTER: 1 in offenders and fair_ratio < upper,
            Verdict.NOT_BETTER: 0 in offenders and fair_ratio > lower,
            Verdict.UNDECIDED: False,
        }[test.verdict],
        worst_deals=[
            WorstDeal(
                game=game,
                matches=[match_id(plan, loss.number), match_id(plan, loss.number + 1)],
                deal=loss.deal,
                points_lost=loss.points,
                move=loss.difference.move,
                seat=loss.difference.seat,
                # NEW has seat 0 in the first match, and seat 1 in the second.
                new_move=loss.difference.choices[loss.difference.seat],
                old_move=loss.difference.choices[1 - loss.difference.seat],
            )
            for game, pairs in games.items()
            for loss in pairs.worst
        ],
    )


def _results(db: Database, league_id: int, which: sa.ColumnElement[bool]) -> Iterator[Any]:
    columns = MATCH.c["number", "game", "winner", "forfeit_seat", "forfeit_reason"]
    query = sa.select(*columns).where(MATCH.c.league_id == league_id, which)
    with db.reading() as session:
        yield from session.connection().execute(query.order_by(MATCH.c.number))


def _figures(counts: NDArray[np.float64], scatter: ArrayLike) -> Figures:
    mirrored, unrelated = np.asarray(scatter).tolist()
    elo, low, high = (round(x, 1) if math.isfinite(x) else None for x in elo_interval(counts))
    return Figures(
        pairs=int(counts.sum()),
        pairs_by_score=[int(pairs) for pairs in counts],
        score=round(mean_score(counts), 4),
        elo=elo,
        low=low,
        high=high,
        luck_removed=round(1 - mirrored / unrelated, 3) if unrelated else None,
    )


def _squares(counts: NDArray[np.float64]) -> float:
    values = np.arange(len(counts))
    return float(counts @ (values - np.average(values, weights=counts)) ** 2)


def _losses(first: MatchRecord, second: MatchRecord) -> Iterator[_Loss]:
    """The deals in which seat 0, and so seat 1 too, did better with OLD in it than with NEW."""
    try:
        deals = zip(unpack_deals(first.deals), unpack_deals(second.deals), strict=False)
    except ValueError:
        raise InputError(
            f"match {first.number} or {second.number} is damaged. Run `upcard verify`."
        ) from None
    for deal, (new, old) in enumerate(deals, 1):
        lost = (old.points[0] - old.points[1]) - (new.points[0] - new.points[1])
        if lost > 0 and (difference := first_difference(new, old)):
            yield _Loss(lost, first.number, deal, difference)
