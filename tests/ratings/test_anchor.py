"""An anchor's rating is given, and those linked to it are measured against it."""

import numpy as np
import pytest

from tests.ratings.rows import results_of
from tests.ratings.simulated import held, league, on_fresh_decks
from upcard_server.ratings.fit import fit
from upcard_server.ratings.scale import Fixed
from upcard_server.results.standings import rate

ANCHOR = Fixed(0, 1000)


def test_it_changes_no_lead_and_its_own_interval_is_a_point():
    results = league(np.random.default_rng(1), [0, 100, 300], 40, 0.3)
    free, anchored = fit(results), fit(results, ANCHOR)
    assert anchored.elo - 1000 == pytest.approx(free.elo - free.elo[0])
    assert anchored.low[0] == anchored.elo[0] == anchored.high[0] == 1000
    assert anchored.chance_above(2, 1) == pytest.approx(free.chance_above(2, 1))


def test_intervals_against_it_hold_the_true_lead_on_fresh_decks():
    rng, elo = np.random.default_rng(1), [0, 80, 200, 250]
    fits = (fit(on_fresh_decks(rng, elo, 20), ANCHOR) for _ in range(300))
    assert 0.93 < np.mean([held(rated, elo, ANCHOR) for rated in fits]) < 0.975


def test_a_lead_over_an_anchor_with_few_results_is_provisional():
    rows = [(1, 2, n % 2, n) for n in range(40)] + [(0, 1, n % 2, 40 + n) for n in range(4)]
    assert fit(results_of(3, rows)).provisional.tolist() == [True, False, False]
    assert fit(results_of(3, rows), ANCHOR).provisional.tolist() == [False, True, True]


def test_running_elo_starts_at_the_anchor_which_stays_and_other_groups_keep_their_mean():
    results = results_of(4, [(1, 0, 1, 0), (0, 1, 0, 1), (2, 3, 1, 2)])
    a, b, c, d = sorted(rate("", "abcd", results, False, ANCHOR), key=lambda rating: rating.bot)
    assert a.history == [[0, 1000], [1, 1000], [2, 1000]]
    assert b.history == [[0, 1000], [1, 1008], [2, 1015.8]]
    assert (c.history[-1][1], d.history[-1][1]) == (1508, 1492)
    assert c.elo + d.elo == pytest.approx(3000)
