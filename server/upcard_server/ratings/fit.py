"""The standings: the most likely Elo of every player, given all results at once."""

from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from upcard_server.ratings.results import Floats, Ints, Results
from upcard_server.ratings.scale import ELO_PER_STRENGTH, MEAN, PRIOR_PRECISION, Fixed
from upcard_server.ratings.scatter import cluster_scatter
from upcard_server.ratings.uncertainty import Z95, Uncertainty, laplacian

PROVISIONAL_UNDER = 30

_MAX_STEPS = 200
_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Fit:
    """Ratings by player, each with its 95% interval from `low` to `high`.

    A rating is `provisional` under 30 clusters. Players linked by results share a `group`,
    numbered from 0. Each group has mean 1500, and ratings of two groups cannot be compared.
    In an anchor's group, ratings and intervals are against the anchor, whose own is a point.
    """

    elo: Floats
    low: Floats
    high: Floats
    provisional: NDArray[np.bool_]
    group: Ints
    _uncertainty: Uncertainty = field(repr=False)

    def chance_above(self, a: int, b: int) -> float:
        """The chance that `a` is really stronger than `b`; a half if no results link them."""
        if a == b or self.group[a] != self.group[b]:
            return 0.5
        return NormalDist().cdf(float(self.elo[a] - self.elo[b]) / self.deviation_of_lead(a, b))

    def deviation_of_lead(self, a: int, b: int) -> float:
        """The standard error, in Elo, of the difference between two players of one group."""
        return ELO_PER_STRENGTH * self._uncertainty.of_difference(a, b)


def fit(results: Results, anchor: Fixed | None = None) -> Fit:
    """Rate the players. The order of the results does not matter, and an anchor changes no lead."""
    points = _points(results)
    matches = points + points.T
    group = _groups(matches)
    strength = _most_likely(points, matches)
    expected = _expected(strength)
    scatter, clusters = cluster_scatter(results, expected)
    uncertainty = Uncertainty.of(matches * expected * expected.T, scatter, clusters, group)

    # Rounding off the solver's noise lets equal players tie exactly.
    elo = np.round(MEAN + ELO_PER_STRENGTH * strength, 6)
    margin = Z95 * ELO_PER_STRENGTH * uncertainty.of_players()
    provisional = clusters < PROVISIONAL_UNDER
    if anchor:
        linked = np.flatnonzero(group == group[anchor.player])
        elo[linked] = np.round(elo[linked] - elo[anchor.player] + anchor.elo, 6)
        margin[linked] = Z95 * ELO_PER_STRENGTH * uncertainty.against(anchor.player, linked)
        # A lead is as rough as the rougher of its two ends.
        provisional[linked] |= provisional[anchor.player]
        margin[anchor.player], provisional[anchor.player] = 0, False
    return Fit(elo, elo - margin, elo + margin, provisional, group, uncertainty)


def _points(results: Results) -> Floats:
    """The crosstable: what each player scored against each other."""
    points = np.zeros((results.players, results.players))
    np.add.at(points, (results.first, results.second), results.score)
    np.add.at(points, (results.second, results.first), 1 - results.score)
    return points


def _groups(matches: Floats) -> Ints:
    """The connected components, numbered in the order of their first players."""
    group = np.full(len(matches), -1)
    for player in range(len(matches)):
        if group[player] < 0:
            number = group.max() + 1
            reached = np.array([player])
            while len(reached):
                group[reached] = number
                reached = np.flatnonzero(matches[reached].any(axis=0) & (group < 0))
    return group


def _most_likely(points: Floats, matches: Floats) -> Floats:
    """Newton's method. The prior keeps strengths finite and centres each group on zero."""
    strength: Floats = np.zeros(len(points))
    prior = PRIOR_PRECISION * np.eye(len(points))
    loss = _loss(strength, points)
    for _ in range(_MAX_STEPS):
        expected = _expected(strength)
        slope = (points - matches * expected).sum(axis=1) - PRIOR_PRECISION * strength
        step = np.linalg.solve(laplacian(matches * expected * expected.T) + prior, slope)
        if np.all(np.abs(step) < _TOLERANCE):
            return strength + step
        # Lopsided results can make a full step overshoot. The slack allows for rounding.
        while (new_loss := _loss(strength + step, points)) > loss * (1 + 1e-12):
            step /= 2
        strength, loss = strength + step, new_loss
    raise ArithmeticError("the ratings did not converge")


def _expected(strength: Floats) -> Floats:
    """Each player's expected score against each other."""
    return np.asarray(0.5 + 0.5 * np.tanh((strength[:, None] - strength) / 2))


def _loss(strength: Floats, points: Floats) -> float:
    """The negative log of the likelihood times the prior."""
    misfit = points * np.logaddexp(0, strength - strength[:, None])
    return float(misfit.sum() + PRIOR_PRECISION * (strength @ strength) / 2)
