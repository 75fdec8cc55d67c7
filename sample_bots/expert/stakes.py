"""What a deal's points are worth at this score. A player who needs 1 gains nothing by making 3."""

from functools import cache
from math import sqrt
from statistics import fmean
from typing import NamedTuple

Points = tuple[int, int]

FAR = 10
"""A player who needs more points than this is treated as needing this many."""


class Stakes(NamedTuple):
    """The state of the match before a deal."""

    needs: Points
    """The points that each seat lacks, from 1 to `FAR`."""
    deciders: bool
    """Whether another deal decides, if both seats reach the target in this one."""
    usual: tuple[Points, ...]
    """How deals tend to end, each about as likely as any other."""

    def worth(self, points: Points) -> float:
        """For seat 0: how much these points change its chance to win, where 1 is a usual change."""
        return _worth(self, points)


@cache
def _worth(stakes: Stakes, points: Points) -> float:
    now = _chance(stakes, (0, 0))
    usual = sqrt(fmean((_chance(stakes, other) - now) ** 2 for other in stakes.usual))
    return max(-3, min(3, (_chance(stakes, points) - now) / usual))


@cache
def _chance(stakes: Stakes, points: Points) -> float:
    """That seat 0 wins the match, once these points have been scored."""
    first, second = stakes.needs[0] - points[0], stakes.needs[1] - points[1]
    if first > 0 and second > 0:
        later = stakes._replace(needs=(first, second))
        return fmean(_chance(later, other) for other in stakes.usual)
    if first == second or (stakes.deciders and first <= 0 and second <= 0):
        return 0.5
    return float(first < second)
