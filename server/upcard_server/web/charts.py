"""Lays out the interval bars and the rating history, in percent of their boxes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from upcard_server.league.duel_report import DuelReport
from upcard_server.store.models import Rating


@dataclass(frozen=True)
class Axis:
    """A range of values, and the round numbers to mark in it."""

    low: float
    high: float
    ticks: list[int]

    @classmethod
    def over(cls, low: float, high: float, steps: int, margin: float = 0.06) -> Axis:
        """An axis that holds these values, with about `steps` marks at most."""
        span = max(high - low, 1)
        power = 10 ** max(0, math.floor(math.log10(span / steps)))
        step = next(power * n for n in (1, 2, 5, 10) if power * n * steps >= span)
        marks = range(math.ceil(low / step) * step, math.floor(high) + 1, step)
        return cls(low - span * margin, low + span * (1 + margin), list(marks))

    def at(self, value: float) -> float:
        """How far along the value lies, in percent."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)


def interval_axis(ratings: Sequence[Rating]) -> Axis:
    """One scale for all the bars of a table."""
    return Axis.over(min(r.low for r in ratings), max(r.high for r in ratings), 5, 0.08)


def difference_axis(duel: DuelReport) -> Axis:
    """One scale for a duel's intervals, with no difference on it. An open end runs to its edge."""
    ends = [end for row in (duel, *duel.games) for end in (row.low, row.high) if end is not None]
    low, high = min(-10, *ends), max(10, *ends)
    return Axis.over(low, high, 6, 0.12)


def history_points(rating: Rating) -> list[tuple[int, float]]:
    """Matches played, and the running Elo. It is stored by pairs of matches."""
    return [(2 * int(pairs), elo) for pairs, elo in rating.history]


@dataclass(frozen=True)
class History:
    """A chart of what the running Elo has gained, against the matches played.

    The running Elo itself would look like a second rating, beside that of the standings.
    """

    x: Axis
    y: Axis
    lines: list[tuple[Rating, str]]
    """Each rating, with the `points` of its polyline."""

    @classmethod
    def of(cls, ratings: Sequence[Rating]) -> History:
        """A line for each of these ratings."""
        histories = [
            [(n, elo - points[0][1]) for n, elo in points]
            for points in map(history_points, ratings)
        ]
        values = [elo for points in histories for _, elo in points]
        x = Axis.over(0, max(points[-1][0] for points in histories), 6, 0)
        y = Axis.over(min(values), max(values), 6)
        lines = [
            (rating, " ".join(f"{x.at(n)},{100 - y.at(elo):.2f}" for n, elo in points))
            for rating, points in zip(ratings, histories, strict=True)
        ]
        return cls(x, y, lines)
