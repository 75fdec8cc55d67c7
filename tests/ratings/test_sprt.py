"""The sequential test of a duel."""

import json
import math

import numpy as np
import pytest

from tests.harness import SHARED
from upcard_server.ratings.sprt import MIN_PAIRS, Hypotheses, SequentialTest, elo_interval

pytestmark = pytest.mark.filterwarnings("error")


def run(outcomes, **hypotheses):
    test = SequentialTest(Hypotheses(**hypotheses))
    test.add(outcomes)
    return test


@pytest.mark.skipif(not SHARED.exists(), reason="the reference ratios are absent")
def test_ratios_agree_with_fastchess():
    cases = json.loads((SHARED / "ratings/sprt.json").read_text())
    ratios = [
        Hypotheses(c["elo0"], c["elo1"], model=c["model"]).ratio(c["pairs_by_score"]) for c in cases
    ]
    assert ratios == pytest.approx([case["llr"] for case in cases], rel=0.01)


@pytest.mark.parametrize(("model", "most"), [("logistic", 60), ("normalized", 500)])
def test_identical_bots_are_soon_found_not_better(model, most):
    test = run([2] * 600, model=model)
    assert test.verdict == "not better"
    assert MIN_PAIRS < test.pairs < most


@pytest.mark.parametrize(("model", "elo"), [("logistic", 400), ("normalized", 100)])
@pytest.mark.parametrize("outcome", [0, 1, 3, 4])
def test_a_handful_of_pairs_decides_nothing(model, elo, outcome):
    test = run([outcome] * 100, elo0=-elo, elo1=elo, model=model)
    assert (test.pairs, test.verdict) == (MIN_PAIRS, "better" if outcome > 2 else "not better")


def test_the_first_crossing_stands_however_the_pairs_are_batched():
    outcomes = [4, 2, 4] * 30 + [0] * 500
    whole, pieces = run(outcomes), run([])
    for batch in np.array_split(outcomes, 41):
        pieces.add(batch)
    assert whole.verdict == pieces.verdict == "better"
    assert whole.pairs == pieces.pairs < 90


def test_the_interval_is_the_normal_one_for_many_pairs():
    error = 1.96 * math.sqrt(0.125 / 4000) * 1600 / math.log(10)
    assert elo_interval([1000, 0, 2000, 0, 1000]) == pytest.approx((0, -error, error), abs=0.02)


def test_pairs_without_variance_still_leave_doubt():
    elo, low, high = elo_interval([0, 0, 50, 0, 0])
    assert low < -10 < elo < 10 < high
    elo, low, high = elo_interval([0, 0, 0, 0, 50])
    assert 400 < low < 800
    assert elo == high == math.inf
