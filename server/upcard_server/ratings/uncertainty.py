"""How far fitted strengths may be from the true ones: a sandwich estimate with a floor."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from upcard_server.ratings.results import Floats, Ints
from upcard_server.ratings.scale import PRIOR_PRECISION

Z95 = 1.959964

# The scatter that one swept mirrored pair adds along the line between its two players.
_ONE_UPSET = 2.0


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Two covariances of the strengths about their group's mean; the larger one counts.

    `observed` comes from the scatter between clusters, so it keeps what mirroring gains. But it
    is zero when every cluster ends alike. `floor` stands for the surprise not seen yet.
    """

    observed: Floats
    floor: Floats
    clusters: Ints

    @classmethod
    def of(cls, information: Floats, scatter: Floats, clusters: Ints, group: Ints) -> Self:
        """`information[a, b]` is the variance of a's points against b, were matches independent."""
        values, vectors = np.linalg.eigh(laplacian(information))
        bread = (vectors / (values + PRIOR_PRECISION)) @ vectors.T
        # A group's mean is fixed by convention, so the prior's doubt about it is taken out.
        together = group[:, None] == group
        bread -= together / (together.sum(axis=1) * PRIOR_PRECISION)

        # Where the results hold less than one upset's worth, as after a perfect score, the
        # floor is the whole model-based variance.
        unseen = (vectors * np.minimum(values, _ONE_UPSET)) @ vectors.T
        # One more cluster's worth, which is what counts when there are few, large clusters.
        unseen += laplacian(information / np.minimum.outer(clusters, clusters).clip(1))

        prior = PRIOR_PRECISION * np.eye(len(group))
        return cls(bread @ scatter @ bread, bread @ (unseen + prior) @ bread, clusters)

    def of_players(self) -> Floats:
        """Each strength's standard error, widened so that normal quantiles apply."""
        widened = self.observed.diagonal() * _small_sample_factor(self.clusters)
        variance = np.maximum(widened, self.floor.diagonal()).clip(0, 1 / PRIOR_PRECISION)
        return np.sqrt(np.where(self.clusters > 0, variance, 1 / PRIOR_PRECISION))

    def of_difference(self, a: int, b: int) -> float:
        """The same for the difference of two players of one group."""
        return float(self.against(a, np.array([b]))[0])

    def against(self, a: int, others: Ints) -> Floats:
        """The same for the difference between `a` and each of these players of its group."""
        observed, floor = (
            c[a, a] + c[others, others] - 2 * c[a, others] for c in (self.observed, self.floor)
        )
        factors = _small_sample_factor(self.clusters[np.append(a, others)])
        widened = observed * np.maximum(factors[0], factors[1:])
        return np.asarray(np.sqrt(np.maximum(widened, floor).clip(0, 4 / PRIOR_PRECISION)))


def laplacian(weights: Floats) -> Floats:
    """The curvature in the strengths, given the curvature in each pairing's difference."""
    matrix = -weights
    np.fill_diagonal(matrix, weights.sum(axis=1))
    return matrix


def _small_sample_factor(clusters: Ints) -> Floats:
    """Bessel's correction of a variance, times the square of Student's t over the normal z."""
    freedom = np.maximum(clusters - 1, 1)
    # The Cornish-Fisher series of t's 97.5% point: within 1% from two degrees of freedom on.
    t = (
        Z95
        + 2.37227 / freedom
        + 2.8225 / freedom**2.0
        + 2.5558 / freedom**3.0
        + 1.59 / freedom**4.0
    )
    # One cluster has no scatter to measure, which leaves the floor.
    return np.where(clusters > 1, clusters / freedom * (t / Z95) ** 2, 0.0)
