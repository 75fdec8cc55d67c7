"""Whether the best of several players leads by more than noise, though it was picked as best."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from upcard_server.ratings.fit import Fit
from upcard_server.ratings.uncertainty import Z95


@dataclass(frozen=True)
class Best:
    """The highest rated of some players, and those that may be as strong."""

    player: int
    second: int
    lead: float
    """Over `second`, in Elo."""
    margin: float
    """Half the width of that lead's 95% interval."""
    close: list[int]
    """Best first. With none, the lead is more than noise."""


def best_of(fitted: Fit, players: Sequence[int]) -> Best:
    """Compare two or more players of one group.

    Among equals, one leads all others by a two-sided 5% test at most one time in 20, however many
    they are. Calling any other clearly worse is a claim about all pairs, so it takes Bonferroni's
    bound.
    """
    first, *rest = sorted(players, key=lambda player: -fitted.elo[player])
    leads = {other: float(fitted.elo[first] - fitted.elo[other]) for other in rest}
    errors = {other: fitted.deviation_of_lead(first, other) for other in rest}
    close = []
    if any(leads[other] <= Z95 * errors[other] for other in rest):
        z = NormalDist().inv_cdf(1 - 0.05 / (len(players) * len(rest)))
        close = [other for other in rest if leads[other] <= max(z, Z95) * errors[other]]
    second = close[0] if close else rest[0]
    return Best(first, second, leads[second], Z95 * errors[second], close)
