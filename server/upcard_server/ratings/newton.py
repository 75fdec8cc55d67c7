"""Newton's method for the strengths, however the results are held."""

from collections.abc import Callable

import numpy as np

from upcard_server.ratings.results import Floats
from upcard_server.ratings.scale import PRIOR_PRECISION

_MAX_STEPS = 200
_TOLERANCE = 1e-6


def most_likely(
    players: int, misfit: Callable[[Floats], float], step_from: Callable[[Floats], Floats]
) -> Floats:
    """The prior keeps strengths finite and centres each group on zero.

    `misfit` is the negative log of the likelihood, and `step_from` gives a full step.
    """

    def loss_at(strength: Floats) -> float:
        return float(misfit(strength) + PRIOR_PRECISION * (strength @ strength) / 2)

    strength: Floats = np.zeros(players)
    loss = loss_at(strength)
    for _ in range(_MAX_STEPS):
        step = step_from(strength)
        if np.all(np.abs(step) < _TOLERANCE):
            return strength + step
        # Lopsided results can make a full step overshoot. The slack allows for rounding.
        while (new_loss := loss_at(strength + step)) > loss * (1 + 1e-12):
            step /= 2
        strength, loss = strength + step, new_loss
    raise ArithmeticError("the ratings did not converge")


def expected_score(lead: Floats) -> Floats:
    """That of a player who is ahead by this much strength."""
    return np.asarray(0.5 + 0.5 * np.tanh(lead / 2))
