"""Running Elo moves once a mirrored pair and keeps a short history."""

import numpy as np
import pytest

from tests.ratings.rows import results_of
from upcard_server.ratings.running import running_elo


def test_pair_moves_elo_once_by_its_mean_score():
    rows = [(0, 1, 1, 0), (1, 0, 0, 0), (1, 0, 1, 1), (0, 1, 0.5, 1)]
    winner, loser, absent = running_elo(results_of(3, rows))
    after = 1508 + 16 * (0.25 - 1 / (1 + 10 ** (-16 / 400)))
    assert winner == [(0, 1500), (1, 1508), (2, pytest.approx(after))]
    assert loser == [(0, 1500), (1, 1492), (2, pytest.approx(3000 - after))]
    assert absent == [(0, 1500)]


def test_half_a_pair_is_not_counted():
    rows = [(1, 0, 1, 0), (0, 1, 1, 1), (1, 0, 0, 1), (0, 1, 0, 1), (2, 0, 1, 1)]
    assert running_elo(results_of(3, rows))[0] == [(0, 1500), (1, 1508)]


def test_no_results_leave_the_starting_point():
    assert running_elo(results_of(2, [])) == [[(0, 1500)], [(0, 1500)]]


@pytest.mark.parametrize("pairs", [198, 199, 200, 201, 20_000])
def test_history_is_thinned_evenly_and_ends_on_the_final_value(pairs):
    rows = (row for deck in range(pairs) for row in ((0, 1, 1, deck), (1, 0, 0, deck)))
    history = running_elo(results_of(2, rows))[0]
    final = 1500
    for _ in range(pairs):
        final += 16 / (1 + 10 ** (2 * (final - 1500) / 400))
    assert len(history) == min(pairs + 1, 200)
    assert (history[0], history[-1]) == ((0, 1500), (pairs, pytest.approx(final, abs=1e-6)))
    assert np.ptp(np.diff([played for played, _ in history])) <= 1
