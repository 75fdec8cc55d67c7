"""The Elo scale, and what is assumed of a player before any result."""

import math
from typing import NamedTuple

MEAN = 1500.0
PRIOR_SIGMA = 1000.0

# The fit works in strengths: a difference of two is the natural log of the odds of winning.
ELO_PER_STRENGTH = 400 / math.log(10)
PRIOR_PRECISION = (ELO_PER_STRENGTH / PRIOR_SIGMA) ** 2


class Fixed(NamedTuple):
    """An anchor: the player whose rating is given, in place of its group's mean."""

    player: int
    elo: float
