"""The sequential test of a duel: a generalized probability ratio test over mirrored pairs.

A pair's outcome is the half points that NEW took from its two matches, 0 to 4. Each hypothesis is
given the likeliest distribution of outcomes that has its Elo difference, as in Michel Van den
Bergh's notes on the GSPRT and on normalized Elo. That distribution may use outcomes that have not
occurred, so a run of identical pairs is never mistaken for certainty.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard_server.errors import InputError
from upcard_server.ratings.scale import ELO_PER_STRENGTH

Floats = NDArray[np.float64]

MODELS = ("logistic", "normalized")
MIN_PAIRS = 30
"""No verdict comes sooner, however far apart the hypotheses are."""
MAX_ELO = {"logistic": 400, "normalized": 100}

_SCORES = np.linspace(0, 1, 5)[:, None]
_UNSEEN = 1e-3
"""The count that stands in for an outcome that has not occurred."""
_FIRST_BATCH = 64
_MAX_BATCH = 50_000
_HALF_CHI_SQUARE_95 = 1.9207


class Verdict(StrEnum):
    """What a duel found about NEW."""

    BETTER = "better"
    NOT_BETTER = "not better"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Hypotheses:
    """NEW is `elo0` above OLD, or else `elo1`; and how often each may be rejected wrongly."""

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05
    beta: float = 0.05
    model: str = "logistic"

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise InputError(f'there is no --model "{self.model[:40]}". Use {" or ".join(MODELS)}.')
        most = MAX_ELO[self.model]
        for name, low, high in (
            ("elo0", -most, most),
            ("elo1", -most, most),
            ("alpha", 0.0001, 0.4),
            ("beta", 0.0001, 0.4),
        ):
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(
                    f"--{name} cannot be {value:g}. Give a number from {low} to {high}."
                )
        if self.elo0 >= self.elo1:
            raise InputError(
                f"--elo1 ({self.elo1:g}) must be above --elo0 ({self.elo0:g}). Raise --elo1."
            )

    @property
    def bounds(self) -> tuple[float, float]:
        """The ratios at which the test stops with "not better" and with "better"."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def ratio(self, counts: ArrayLike) -> float:
        """The log-likelihood ratio of pairs that are counted by outcome."""
        return float(self.ratios(np.asarray(counts, dtype=float)[:, None])[0])

    def ratios(self, counts: Floats) -> Floats:
        """The ratio for each column of counts."""
        counts = np.maximum(counts, _UNSEEN)
        fit = _fit_logistic if self.model == "logistic" else _fit_normalized
        return fit(counts, self.elo1) - fit(counts, self.elo0)


class SequentialTest:
    """Takes pairs in schedule order, up to the first at which the ratio is out of bounds."""

    def __init__(self, hypotheses: Hypotheses) -> None:
        self.hypotheses = hypotheses
        self.counts = np.zeros(5)
        self.ratio = 0.0
        self.verdict = Verdict.UNDECIDED

    @property
    def pairs(self) -> int:
        """How many pairs count."""
        return int(self.counts.sum())

    def add(self, outcomes: ArrayLike) -> None:
        """Count the next pairs. Those after the verdict are left out."""
        outcomes = np.asarray(outcomes)
        if self.verdict is not Verdict.UNDECIDED or not len(outcomes):
            return
        counts = self.counts[:, None] + np.cumsum(outcomes == np.arange(5)[:, None], axis=1)
        ratios, (lower, upper) = self.hypotheses.ratios(counts), self.hypotheses.bounds
        crossed = ((ratios <= lower) | (ratios >= upper)) & (counts.sum(axis=0) >= MIN_PAIRS)
        last = int(crossed.argmax()) if crossed.any() else -1
        self.counts, self.ratio = counts[:, last].copy(), float(ratios[last])
        if crossed[last]:
            self.verdict = Verdict.BETTER if self.ratio > 0 else Verdict.NOT_BETTER

    def wanted(self) -> int:
        """How many pairs to play next: enough to reach a bound at the pace so far, within limits.

        Each batch starts the bots anew, which speaks for few. What follows the verdict is wasted,
        which speaks for small ones.
        """
        if not self.pairs:
            return _FIRST_BATCH
        bound = self.hypotheses.bounds[self.ratio > 0]
        needed = self.pairs * (bound / self.ratio - 1) if self.ratio else math.inf
        least = max(self.pairs / 5, _FIRST_BATCH / 2)
        return math.ceil(min(max(needed, least), max(self.pairs / 2, _FIRST_BATCH), _MAX_BATCH))


def mean_score(counts: ArrayLike) -> float:
    """NEW's share of the points, in one pair or more."""
    return float(np.average(_SCORES[:, 0], weights=np.asarray(counts)))


def elo_interval(counts: ArrayLike) -> tuple[float, float, float]:
    """The logistic Elo difference, and the ends of its 95% profile-likelihood interval.

    After a clean sweep, the difference and one end are infinite.
    """
    score = mean_score(counts)
    seen = np.maximum(np.asarray(counts, dtype=float), _UNSEEN)[:, None]
    inside, outside = np.full(2, mean_score(seen[:, 0])), np.array([0.0, 1.0])
    for _ in range(24):
        middle = (inside + outside) / 2
        plausible = _fit(seen, _SCORES - middle) > -_HALF_CHI_SQUARE_95
        inside, outside = np.where(plausible, middle, inside), np.where(plausible, outside, middle)
    return _elo(score), _elo(min(inside[0], score)), _elo(max(inside[1], score))


def _elo(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return ELO_PER_STRENGTH * math.log(score / (1 - score))


def _fit_logistic(counts: Floats, elo: float) -> Floats:
    return _fit(counts, _SCORES - 1 / (1 + math.exp(-elo / ELO_PER_STRENGTH)))


def _fit_normalized(counts: Floats, elo: float) -> Floats:
    """Here the hypothesis fixes (mean - 1/2) / deviation, which is made linear round by round."""
    target = elo / (math.sqrt(2) * ELO_PER_STRENGTH)
    chances = np.full_like(counts, 0.2)
    for _ in range(12):
        mean = (chances * _SCORES).sum(axis=0)
        squares = (_SCORES - mean) ** 2
        # Below this floor no outcome would be left on one side of the constraint.
        deviation = np.maximum(np.sqrt((chances * squares).sum(axis=0)), abs(target) / 3)
        values = _SCORES - 0.5 - target * (deviation + squares / deviation) / 2
        chances = counts / _divisors(counts, values)
        chances /= chances.sum(axis=0)
    return _fit(counts, values)


def _fit(counts: Floats, values: Floats) -> Floats:
    """The log-likelihood that is lost by requiring the outcomes' `values` to average 0."""
    lost: Floats = -(counts * np.log(_divisors(counts, values))).sum(axis=0)
    return lost


def _divisors(counts: Floats, values: Floats) -> Floats:
    """What to divide each count by, 1 + multiplier * value, for the values to average 0."""
    most, least = values.max(axis=0), values.min(axis=0)
    weighted = counts * values
    low, high = -1 / most, -1 / least
    multiplier = np.zeros(weighted.shape[1])
    for _ in range(80):
        divisors = 1 + multiplier * values
        terms = weighted / divisors
        excess, slope = terms.sum(axis=0), -(terms * values / divisors).sum(axis=0)
        low, high = np.where(excess > 0, multiplier, low), np.where(excess < 0, multiplier, high)
        # Newton's method, on the excess with its two nearest poles multiplied away.
        slope += excess * (most / (1 + multiplier * most) + least / (1 + multiplier * least))
        step = -excess / slope
        settled = np.abs(step) < 1e-12 * (1 + np.abs(multiplier))
        if settled.all():
            break
        guess = multiplier + step
        guess = np.where((low < guess) & (guess < high), guess, (low + high) / 2)
        multiplier = np.where(settled, multiplier, guess)
    return 1 + multiplier * values
