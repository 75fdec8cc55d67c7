"""What a ladder knows of its field at one game, and what each pairing would add to that.

Strengths are Bradley-Terry's, with a normal approximation of the doubt about them. That doubt
depends on who meets whom far more than on who wins, so a match lessens it once it is scheduled.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from upcard_server.ratings.results import Floats, Ints
from upcard_server.ratings.scale import ELO_PER_STRENGTH
from upcard_server.ratings.uncertainty import laplacian
from upcard_server.store.rated import Tally

# Tighter than the standings' prior, so that a swept first stage sends no bot off the scale.
_PRECISION = (ELO_PER_STRENGTH / 400) ** 2
_MAX_STEPS = 20
_TOLERANCE = 0.02


class Estimate:
    """One game's field. Arrays go by a bot's index in `bots`, which holds positions."""

    def __init__(
        self,
        bots: Sequence[int],
        scheduled: Mapping[tuple[int, int], int],
        tallies: Sequence[Tally],
        earlier: Mapping[int, Sequence[int]],
    ) -> None:
        """`scheduled` counts the matches of pairs; `earlier` gives a bot's older versions."""
        self.bots = np.array(bots, dtype=np.int64)
        self.index = {bot: n for n, bot in enumerate(bots)}
        size = len(bots)
        self.matches = np.zeros(size, dtype=np.int64)
        """Those that are scheduled, stored or not, against the present field."""
        self.opponents = np.zeros(size, dtype=np.int64)
        self.group = np.arange(size)
        """Equal for bots that are linked by scheduled matches."""
        self.between = np.zeros((size, size), dtype=np.int32)
        for (first, second), matches in scheduled.items():
            if first in self.index and second in self.index:
                self._count(self.index[first], self.index[second], matches)

        points = np.zeros((size, size))
        outside: dict[int, list[tuple[int, int, float]]] = {}
        for first, second, matches, halves in tallies:
            for bot, other, won in (first, second, halves), (second, first, 2 * matches - halves):
                if other in self.index and bot in self.index:
                    points[self.index[bot], self.index[other]] += won / 2
                elif other in self.index:
                    outside.setdefault(bot, []).append((self.index[other], matches, won / 2))
        self.stored = (points + points.T).sum(axis=1)
        self.strength = _most_likely(points)
        for bot, n in self.index.items():
            known = [outside[old] for old in earlier.get(bot, ()) if old in outside]
            if known and not self.stored[n]:
                self.strength[n] = self._performance(known[-1])
        information = self.between * _variance(self.strength[:, None] - self.strength)
        self._doubt = np.linalg.inv(laplacian(information) + _PRECISION * np.eye(size))

    def _performance(self, results: Sequence[tuple[int, int, float]]) -> float:
        opponents, matches, points = map(np.array, zip(*results, strict=True))
        odds = (points.sum() + 0.5) / (matches.sum() - points.sum() + 0.5)
        return float(np.average(self.strength[opponents], weights=matches)) + math.log(odds)

    def _count(self, a: int, b: int, matches: int) -> None:
        for bot, other in (a, b), (b, a):
            self.opponents[bot] += not self.between[bot, other]
            self.between[bot, other] += matches
            self.matches[bot] += matches
        if self.group[a] != self.group[b]:
            self.group[self.group == self.group[a]] = self.group[b]

    def add(self, a: int, b: int, matches: int) -> None:
        """Count newly scheduled matches."""
        self._count(a, b, matches)
        information = matches * _variance(self.strength[[a]] - self.strength[b])[0]
        change = self._doubt[a] - self._doubt[b]
        self._doubt -= np.outer(change, change / (1 / information + change[a] - change[b]))

    def gains(self, a: int, matches: int) -> Floats:
        """For each opponent, how far these matches would lower the sum of all the variances."""
        doubt = self._doubt
        squares = np.einsum("ij,ij->i", doubt, doubt)
        moved = squares[a] + squares - 2 * doubt @ doubt[a]
        apart = doubt[a, a] + doubt.diagonal() - 2 * doubt[a]
        # The less sure a lead is, the more even the match is expected to be.
        lead = (self.strength[a] - self.strength) / np.sqrt(1 + math.pi / 8 * apart)
        return np.asarray(moved / (1 / (matches * _variance(lead)) + apart))

    def cut_off(self) -> Ints:
        """The bots outside the largest linked group."""
        return np.flatnonzero(self.group != np.bincount(self.group).argmax())


def _variance(lead: Floats) -> Floats:
    """That of one match's score, which is also the information in it."""
    return np.asarray(np.maximum(0.25 * (1 - np.tanh(lead / 2) ** 2), 1e-4))


def _most_likely(points: Floats) -> Floats:
    """Newton's method, stopped early: this only chooses opponents, and is never published."""
    size = len(points)
    strength: Floats = np.zeros(size)
    first, second = (points + points.T).nonzero()
    matches = points[first, second] + points[second, first]
    weights = np.zeros((size, size))
    for _ in range(_MAX_STEPS):
        lead = strength[first] - strength[second]
        expected = np.bincount(first, matches * (0.5 + 0.5 * np.tanh(lead / 2)), size)
        weights[first, second] = matches * _variance(lead)
        slope = points.sum(axis=1) - expected - _PRECISION * strength
        step = np.linalg.solve(laplacian(weights) + _PRECISION * np.eye(size), slope)
        strength = strength + step.clip(-1, 1)
        if np.abs(step).max() < _TOLERANCE:
            break
    return strength
