"""Lays out a sweep's plot of rating against value, in percent of its boxes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from upcard_server.results.sweeps import DEFAULT, Point, Sweep
from upcard_server.web.charts import Axis

Scale = Literal["linear", "log", "even"]

MAX_LINES = 4
"""In one panel. With more, each line gets a panel."""
_EDGE = 7
_DODGE = 1.6
_LEAST_GAP = 0.3
"""Of an even gap: a scale that puts two values closer than this is not used."""
# How much of a panel's width one character takes, on a phone and on a wide screen.
_NARROW, _WIDE = 2.9, 1.3


@dataclass(frozen=True)
class Dot:
    """An entry, and the value that it has of the plot's key."""

    point: Point
    value: str
    x: float = 0


@dataclass(frozen=True)
class Line:
    """The entries that differ only in the plot's key."""

    label: str
    """The other keys' values."""
    dots: list[Dot]
    default: Point | None = None
    """Among numbers, the entry that was not given the key, and so has no place on the axis."""


@dataclass(frozen=True)
class Tick:
    """A value on the axis. One that is `wide` has no room on a phone."""

    x: float
    label: str
    wide: bool


@dataclass(frozen=True)
class SweepPlot:
    """Numbers run along an axis, joined by a line. Words have a row each, and no `scale`."""

    sweep: Sweep
    key: str
    elo: Axis
    panels: list[list[Line]]
    scale: Scale | None
    ticks: list[Tick]

    @classmethod
    def of(cls, sweep: Sweep) -> SweepPlot:
        """Against the key with the most numbers, or failing that, the most words."""
        numbers = {key: _numbers(sweep.points, key) for key in sweep.keys}
        key = max(
            sweep.keys,
            key=lambda k: (len(numbers[k]), len({point.values.get(k) for point in sweep.points})),
        )
        ratings = [point.rating for point in sweep.points]
        elo = Axis.over(min(r.low for r in ratings), max(r.high for r in ratings), 5)
        groups: dict[str, list[Point]] = {}
        for point in sweep.points:
            others = (f"{k}={point.values.get(k, DEFAULT)}" for k in sweep.keys if k != key)
            groups.setdefault(", ".join(others), []).append(point)
        if not numbers[key]:
            rows = [
                [Line(label, [Dot(point, point.values.get(key, DEFAULT)) for point in points])]
                for label, points in groups.items()
            ]
            return cls(sweep, key, elo, rows, None, [])
        scale, places = _places(numbers[key])
        together = len(groups) <= MAX_LINES
        lines = [
            _line(label, points, key, places, _DODGE * (n - (len(groups) - 1) / 2) * together)
            for n, (label, points) in enumerate(groups.items())
        ]
        panels = [lines] if together else [[line] for line in lines]
        return cls(sweep, key, elo, panels, scale, _ticks(places, numbers[key], together))

    def y(self, elo: float) -> float:
        """How far down a rating lies."""
        return round(100 - self.elo.at(elo), 2)


def _numbers(points: Sequence[Point], key: str) -> dict[str, float]:
    """The key's values in rising order, if they are two or more different numbers."""
    try:
        found = {p.values[key]: float(p.values[key]) for p in points if key in p.values}
    except ValueError:
        return {}
    if any(map(math.isnan, found.values())) or len({*found.values()}) < max(len(found), 2):
        return {}
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _places(numbers: dict[str, float]) -> tuple[Scale, dict[str, float]]:
    """The first scale that keeps the values apart, and where each lies on it."""
    values = [*numbers.values()]
    scales: dict[Scale, list[float]] = {"linear": values}
    if values[0] > 0:
        scales["log"] = [*map(math.log, values)]
    scales["even"] = [*map(float, range(len(values)))]
    scale, at = next((scale, at) for scale, at in scales.items() if _are_apart(at))
    return scale, {
        text: _EDGE + (100 - 2 * _EDGE) * ((place - at[0]) / (at[-1] - at[0]))
        for text, place in zip(numbers, at, strict=True)
    }


def _are_apart(places: Sequence[float]) -> bool:
    even = (places[-1] - places[0]) / (len(places) - 1)
    return 0 < even < math.inf and all(b - a >= _LEAST_GAP * even for a, b in pairwise(places))


def _line(
    label: str, points: Sequence[Point], key: str, places: dict[str, float], shift: float
) -> Line:
    given = [(point, point.values[key]) for point in points if key in point.values]
    dots = [Dot(point, value, round(places[value] + shift, 2)) for point, value in given]
    default = next((point for point in points if key not in point.values), None)
    return Line(label, sorted(dots, key=lambda dot: dot.x), default)


def _ticks(places: dict[str, float], numbers: dict[str, float], full_width: bool) -> list[Tick]:
    """As many of the values as have room."""
    labels = [(x, text if len(text) <= 7 else f"{numbers[text]:.4g}") for text, x in places.items()]
    roomy = _thinned(labels, _WIDE if full_width else _NARROW)
    narrow = _thinned(roomy, _NARROW)
    return [Tick(round(x, 2), label, (x, label) not in narrow) for x, label in roomy]


def _thinned(labels: Sequence[tuple[float, str]], character: float) -> list[tuple[float, str]]:
    kept: list[tuple[float, str]] = []
    for x, label in labels:
        if not kept or x - kept[-1][0] >= character * ((len(label) + len(kept[-1][1])) / 2 + 1):
            kept.append((x, label))
    return kept
