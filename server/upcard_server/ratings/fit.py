"""The standings: the most likely Elo of every player, given all results at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from upcard_server.ratings import dense
from upcard_server.ratings.results import Floats, Ints, Results
from upcard_server.ratings.scale import ELO_PER_STRENGTH, MEAN, PRIOR_SIGMA, Fixed
from upcard_server.ratings.uncertainty import Z95, Solution, Uncertainty

PROVISIONAL_UNDER = 30
EXACT_UP_TO = 600
"""With more players who have results, the intervals are estimated. The ratings are not."""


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
    _index: Ints = field(repr=False)
    """Each player's number in `_uncertainty`, which may lack those without a result."""

    def chance_above(self, a: int, b: int) -> float:
        """The chance that `a` is really stronger than `b`; a half if no results link them."""
        return self.chances_above([a], [b])[0]

    def chances_above(self, a: Sequence[int], b: Sequence[int]) -> list[float]:
        """The same for each of `a` against its `b`."""
        first, second = np.array(a, int), np.array(b, int)
        linked = (first != second) & (self.group[first] == self.group[second])
        first, second, leads = first[linked], second[linked], np.zeros(len(linked))
        leads[linked] = (self.elo[first] - self.elo[second]) / self._deviations(first, second)
        return list(map(NormalDist().cdf, leads.tolist()))

    def deviation_of_lead(self, a: int, b: int) -> float:
        """The standard error, in Elo, of the difference between two players of one group."""
        return float(self._deviations(np.array([a]), np.array([b]))[0])

    def _deviations(self, a: Ints, b: Ints) -> Floats:
        return ELO_PER_STRENGTH * self._uncertainty.of_differences(self._index[a], self._index[b])


def fit(results: Results, anchor: Fixed | None = None, exact_up_to: int = EXACT_UP_TO) -> Fit:
    """Rate the players. The order of the results does not matter, and an anchor changes no lead."""
    players = results.players
    rated = np.ones(players, bool)
    if players > exact_up_to and len(results.score):
        # Those without a result must change neither the method nor its sample.
        rated[:] = False
        rated[results.first] = rated[results.second] = True
    elif players > exact_up_to:
        rated[1:] = False
    index = (rated.cumsum() - 1).clip(0)
    if not rated.all():
        sides = index[results.first], index[results.second]
        results = Results(int(rated.sum()), *sides, results.score, results.cluster)
    strength, among_rated, uncertainty = _solve(results, exact_up_to)
    group = _numbered(np.where(rated, among_rated[index], players + np.arange(players)))

    # Rounding off the solver's noise lets equal players tie exactly.
    elo = np.round(MEAN + ELO_PER_STRENGTH * np.where(rated, strength[index], 0), 6)
    margin = Z95 * ELO_PER_STRENGTH * uncertainty.of_players()[index]
    margin[~rated] = Z95 * PRIOR_SIGMA
    provisional = (uncertainty.clusters[index] < PROVISIONAL_UNDER) | ~rated
    if anchor:
        linked = np.flatnonzero(group == group[anchor.player])
        elo[linked] = np.round(elo[linked] - elo[anchor.player] + anchor.elo, 6)
        errors = uncertainty.of_differences(index[[anchor.player]], index[linked])
        margin[linked] = Z95 * ELO_PER_STRENGTH * errors
        # A lead is as rough as the rougher of its two ends.
        provisional[linked] |= provisional[anchor.player]
        margin[anchor.player], provisional[anchor.player] = 0, False
    return Fit(elo, elo - margin, elo + margin, provisional, group, uncertainty, index)


def _solve(results: Results, exact_up_to: int) -> Solution:
    if results.players <= exact_up_to or not len(results.score):
        return dense.solve(results)
    # SciPy is slow to import, and a small league never needs it.
    from upcard_server.ratings.sparse.fit import solve

    return solve(results)


def _numbered(labels: Ints) -> Ints:
    """From 0, in the order in which they first occur."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(first.argsort().argsort()[inverse])
