"""The strengths of `dense.py`, and an estimate of its two covariances, from the pairings alone."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from upcard_server.ratings.newton import expected_score, most_likely
from upcard_server.ratings.results import Floats, Ints, Results
from upcard_server.ratings.scale import PRIOR_PRECISION
from upcard_server.ratings.sparse.curvature import Curvature
from upcard_server.ratings.sparse.sampled import SampledCovariance, Term
from upcard_server.ratings.uncertainty import Solution, Uncertainty

_OBSERVED_SAMPLES = 176
_FLOOR_SAMPLES = 48
_STEP_TOLERANCE = 1e-6
ROOT_OF_FLOOR = ((PRIOR_PRECISION, 0.1342), (1.439, 3.146), (3.631, -1.881))
"""Shifts and weights. For an eigenvalue v of the curvature and the prior's precision p, the sum of
weight / (v + shift) is within 8% of sqrt(min(v, ONE_UPSET) + p) / (v + p)."""


def solve(results: Results) -> Solution:
    """The strengths, and how sure they are. Every player must have a result."""
    pairings = _Pairings(results)
    strength = most_likely(results.players, pairings.misfit, pairings.step_from)
    expected = pairings.expected(strength)
    information, curvature = pairings.information(expected), pairings.curvature(expected)
    scatter, clusters = _scatter(pairings, results.cluster, pairings.score - expected[pairings.of])
    observed = SampledCovariance(curvature, [Term(PRIOR_PRECISION, scatter)], _OBSERVED_SAMPLES)
    floor = SampledCovariance(curvature, _floor(pairings, information, clusters), _FLOOR_SAMPLES)
    return Solution(strength, pairings.group, Uncertainty(observed, floor, clusters))


class _Pairings:
    """Every two players who have met, in order. Scores are those of the lower number, `first`."""

    def __init__(self, results: Results) -> None:
        self.players = players = results.players
        a, b = results.first.astype(np.int64), results.second.astype(np.int64)
        keys, self.of = np.unique(
            np.minimum(a, b) * players + np.maximum(a, b), return_inverse=True
        )
        """Each result's pairing."""
        self.first, self.second = np.divmod(keys, players)
        self.score: Floats = np.where(a < b, results.score, 1 - results.score)
        self._matches, self._points = np.bincount(self.of), np.bincount(self.of, self.score)
        met = sparse.csr_matrix((self._matches, (self.first, self.second)), shape=(players,) * 2)
        self.group: Ints = connected_components(met, directed=False)[1]

    def expected(self, strength: Floats) -> Floats:
        return expected_score(strength[self.first] - strength[self.second])

    def information(self, expected: Floats) -> Floats:
        return np.asarray(self._matches * expected * (1 - expected))

    def curvature(self, expected: Floats) -> Curvature:
        return Curvature(self.first, self.second, self.information(expected), self.group)

    def misfit(self, strength: Floats) -> float:
        lead, lost = strength[self.first] - strength[self.second], self._matches - self._points
        return float((self._points * np.logaddexp(0, -lead) + lost * np.logaddexp(0, lead)).sum())

    def step_from(self, strength: Floats) -> Floats:
        expected = self.expected(strength)
        surplus = self._points - self._matches * expected
        won, lost = (np.bincount(side, surplus, self.players) for side in (self.first, self.second))
        slope = (won - lost - PRIOR_PRECISION * strength)[:, None]
        return self.curvature(expected).solve(slope, PRIOR_PRECISION, _STEP_TOLERANCE)[:, 0]

    def columns(self, pairing: Ints, column: Ints, value: Floats) -> sparse.csc_matrix:
        """A row for each player. Each value goes to a first, and is taken from its second."""
        rows = np.concatenate([self.first[pairing], self.second[pairing]])
        cells = np.concatenate([value, -value]), (rows, np.tile(column, 2))
        return sparse.csc_matrix(cells, shape=(self.players, column.max(initial=-1) + 1))

    def root_of_laplacian(self, weights: Floats) -> sparse.csc_matrix:
        each = np.arange(len(weights))
        return self.columns(each, each, np.sqrt(weights))


def _scatter(pairings: _Pairings, cluster: Ints, surplus: Floats) -> tuple[sparse.csc_matrix, Ints]:
    """What `cluster_scatter` gives, with a factor in place of the filling: times its transpose."""
    count = len(pairings.first)
    cluster = np.unique(cluster, return_inverse=True)[1]
    some = np.empty(cluster.max() + 1, np.int64)
    some[cluster] = pairings.of
    wide = np.bincount(cluster, some[cluster] != pairings.of) > 0

    # On a ladder each cluster lies within one pairing, and all of a pairing's make one column.
    narrow, sums = some[~wide], np.bincount(cluster, surplus)[~wide]
    within = pairings.root_of_laplacian(np.bincount(narrow, sums**2, count).astype(float))
    clusters = sum(
        np.bincount(side[narrow], minlength=pairings.players)
        for side in (pairings.first, pairings.second)
    )
    rows = wide[cluster]
    across = pairings.columns(pairings.of[rows], (wide.cumsum() - 1)[cluster[rows]], surplus[rows])
    # A cell that sums to zero is still stored.
    clusters += across.getnnz(axis=1)
    return sparse.hstack([within, across], format="csc"), np.asarray(clusters)


def _floor(pairings: _Pairings, information: Floats, clusters: Ints) -> list[Term]:
    """Each player is a source of noise for one upset, and each pairing for one more cluster."""
    fewer = np.minimum(clusters[pairings.first], clusters[pairings.second])
    one_more = pairings.root_of_laplacian(information / fewer)
    each, nothing = (
        sparse.identity(pairings.players, format="csc"),
        sparse.csc_matrix(one_more.shape),
    )
    return [
        Term(shift, sparse.hstack([weight * each, nothing if n else one_more], format="csc"))
        for n, (shift, weight) in enumerate(ROOT_OF_FLOOR)
    ]
