"""The exact fit, with a matrix of every two players: its time grows with the cube of the field."""

from dataclasses import dataclass

import numpy as np

from upcard_server.ratings.newton import expected_score, most_likely
from upcard_server.ratings.results import Floats, Ints, Results
from upcard_server.ratings.scale import PRIOR_PRECISION
from upcard_server.ratings.scatter import cluster_scatter
from upcard_server.ratings.uncertainty import ONE_UPSET, Solution, Uncertainty


def solve(results: Results) -> Solution:
    """The strengths, and how sure they are."""
    points = _points(results)
    matches = points + points.T
    group = _groups(matches)
    strength = _most_likely(points, matches)
    expected = _expected(strength)
    scatter, clusters = cluster_scatter(results, expected)
    uncertainty = _uncertainty(matches * expected * expected.T, scatter, clusters, group)
    return Solution(strength, group, uncertainty)


@dataclass(frozen=True, eq=False)
class _Matrix:
    cells: Floats

    def of_players(self) -> Floats:
        return self.cells.diagonal()

    def of_differences(self, a: Ints, b: Ints) -> Floats:
        return self.cells[a, a] + self.cells[b, b] - 2 * self.cells[a, b]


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
    prior = PRIOR_PRECISION * np.eye(len(points))

    def misfit(strength: Floats) -> float:
        return float((points * np.logaddexp(0, strength - strength[:, None])).sum())

    def step_from(strength: Floats) -> Floats:
        expected = _expected(strength)
        slope = (points - matches * expected).sum(axis=1) - PRIOR_PRECISION * strength
        return np.linalg.solve(_laplacian(matches * expected * expected.T) + prior, slope)

    return most_likely(len(points), misfit, step_from)


def _expected(strength: Floats) -> Floats:
    """Each player's expected score against each other."""
    return expected_score(strength[:, None] - strength)


def _uncertainty(information: Floats, scatter: Floats, clusters: Ints, group: Ints) -> Uncertainty:
    """`information[a, b]` is the variance of a's points against b, were matches independent."""
    values, vectors = np.linalg.eigh(_laplacian(information))
    bread = (vectors / (values + PRIOR_PRECISION)) @ vectors.T
    # A group's mean is fixed by convention, so the prior's doubt about it is taken out.
    together = group[:, None] == group
    bread -= together / (together.sum(axis=1) * PRIOR_PRECISION)

    # Where the results hold less than one upset's worth, as after a perfect score, the
    # floor is the whole model-based variance.
    unseen = (vectors * np.minimum(values, ONE_UPSET)) @ vectors.T
    # One more cluster's worth, which is what counts when there are few, large clusters.
    unseen += _laplacian(information / np.minimum.outer(clusters, clusters).clip(1))

    prior = PRIOR_PRECISION * np.eye(len(group))
    observed, floor = bread @ scatter @ bread, bread @ (unseen + prior) @ bread
    return Uncertainty(_Matrix(observed), _Matrix(floor), clusters)


def _laplacian(weights: Floats) -> Floats:
    """The curvature in the strengths, given the curvature in each pairing's difference."""
    matrix = -weights
    np.fill_diagonal(matrix, weights.sum(axis=1))
    return matrix
