"""How far fitted strengths may be from the true ones: a sandwich estimate with a floor."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from upcard_server.ratings.results import Floats, Ints
from upcard_server.ratings.scale import PRIOR_PRECISION

Z95 = 1.959964

# The scatter that one swept mirrored pair adds along the line between its two players.
ONE_UPSET = 2.0


class Covariance(Protocol):
    """What is asked of a covariance matrix."""

    def of_players(self) -> Floats:
        """Each strength's variance."""

    def of_differences(self, a: Ints, b: Ints) -> Floats:
        """The variance of each `a` less its `b`. One `a` stands for all."""


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Two covariances of the strengths about their group's mean; the larger one counts.

    `observed` comes from the scatter between clusters, so it keeps what mirroring gains. But it
    is zero when every cluster ends alike. `floor` stands for the surprise not seen yet.
    """

    observed: Covariance
    floor: Covariance
    clusters: Ints

    def of_players(self) -> Floats:
        """Each strength's standard error, widened so that normal quantiles apply."""
        widened = self.observed.of_players() * _small_sample_factor(self.clusters)
        variance = np.maximum(widened, self.floor.of_players()).clip(0, 1 / PRIOR_PRECISION)
        return np.sqrt(np.where(self.clusters > 0, variance, 1 / PRIOR_PRECISION))

    def of_differences(self, a: Ints, b: Ints) -> Floats:
        """The same for each `a` less its `b`, which is of its group. One `a` stands for all."""
        factors = np.maximum(*(_small_sample_factor(self.clusters[side]) for side in (a, b)))
        widened = self.observed.of_differences(a, b) * factors
        variance = np.maximum(widened, self.floor.of_differences(a, b))
        return np.asarray(np.sqrt(variance.clip(0, 4 / PRIOR_PRECISION)))


class Solution(NamedTuple):
    """What a fit finds, before it is put on the Elo scale."""

    strength: Floats
    group: Ints
    uncertainty: Uncertainty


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
