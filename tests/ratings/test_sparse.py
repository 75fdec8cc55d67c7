"""The fit of a large field, against the exact one."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from large_fields import SHAPES, anchored, ladder, played

from upcard_server.ratings.fit import EXACT_UP_TO, fit
from upcard_server.ratings.results import Results
from upcard_server.ratings.scale import PRIOR_PRECISION, Fixed
from upcard_server.ratings.sparse.fit import ROOT_OF_FLOOR
from upcard_server.ratings.uncertainty import ONE_UPSET


@pytest.mark.parametrize("shape", SHAPES)
def test_ratings_are_the_same_and_intervals_close(shape):
    _, results, anchor = shape(np.random.default_rng(1), 200)
    estimated, exact = fit(results, anchor, 0), fit(results, anchor)
    np.testing.assert_allclose(estimated.elo, exact.elo, atol=1e-5)
    assert list(estimated.provisional) == list(exact.provisional)
    error = (estimated.high - estimated.low)[1:] / (exact.high - exact.low)[1:] - 1
    assert np.sqrt(np.mean(error**2)) < (0.07 if shape.__name__ in ("chain", "newcomers") else 0.03)
    order = np.argsort(-exact.elo).tolist()
    chances = [rated.chances_above(order[:-1], order[1:]) for rated in (estimated, exact)]
    np.testing.assert_allclose(*chances, atol=0.03)


def test_neither_the_order_of_results_nor_idle_players_change_the_sample():
    """`verify` numbers only the bots that have a result."""
    rng = np.random.default_rng(2)
    _, results, anchor = anchored(rng, 100)
    rows = rng.permutation(len(results.score))
    sides = 2 * results.first[rows] + 1, 2 * results.second[rows] + 1
    spread = Results(201, *sides, results.score[rows], results.cluster[rows] + 7)
    plain, other = fit(results, anchor, 0), fit(spread, Fixed(1, 1500), 0)
    np.testing.assert_allclose(other.low[1::2], plain.low, atol=1e-4)
    assert other.chance_above(5, 7) == pytest.approx(plain.chance_above(2, 3))
    assert (other.low[0], other.high[200]) == pytest.approx((-460, 3460), abs=0.1)
    assert list(other.group[:5]) == [0, 1, 2, 1, 3]


@pytest.mark.parametrize("rows", [0, 400])
def test_few_results_among_many_players_are_fitted_exactly(rows):
    whole = ladder(np.random.default_rng(3), 20).results
    columns = whole.first[:rows], whole.second[:rows], whole.score[:rows], whole.cluster[:rows]
    small, large = (fit(Results(n, *columns), Fixed(20, 900)) for n in (21, 10 * EXACT_UP_TO))
    for name in ("elo", "low", "high", "provisional", "group"):
        np.testing.assert_allclose(getattr(large, name)[:21], getattr(small, name), atol=1e-6)


@pytest.mark.parametrize("score", [0.5, 1.0])
def test_unlinked_groups_in_which_every_pair_ends_alike_get_the_floor(score):
    results = played(np.random.default_rng(4), np.zeros(60), np.arange(60).reshape(-1, 2))
    results = replace(results, score=np.where(results.first % 2, 1 - score, score))
    estimated, exact = fit(results, None, 0), fit(results)
    assert list(estimated.group) == list(exact.group)
    assert len(set(estimated.elo[::2])) == 1
    np.testing.assert_allclose(estimated.high - estimated.low, exact.high - exact.low, rtol=0.25)
    assert estimated.chances_above([0], [2]) == [0.5]


def test_the_floors_terms_are_as_close_as_they_say():
    values = np.geomspace(1e-6, 1e6, 1000)
    wanted = np.sqrt(np.minimum(values, ONE_UPSET) + PRIOR_PRECISION) / (values + PRIOR_PRECISION)
    found = sum(weight / (values + shift) for shift, weight in ROOT_OF_FLOOR)
    np.testing.assert_allclose(found, wanted, rtol=0.08)


def test_no_process_of_a_small_league_imports_scipy(tmp_path, monkeypatch):
    """Here it cannot be, in the command or in its workers."""
    (tmp_path / "scipy.py").write_text("raise SystemExit('SciPy was imported')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    league = "league", "greedy", "random", "--matches", "2", "--game", "66", "--move-time", "30s"
    command = [sys.executable, "-m", "upcard_server", *league, "--db", tmp_path / "small.db"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "95% interval" in done.stdout
