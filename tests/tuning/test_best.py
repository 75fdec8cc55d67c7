from itertools import combinations

import numpy as np
import pytest

from upcard_server.ratings.best import best_of
from upcard_server.ratings.fit import fit
from upcard_server.ratings.results import Results


def league(rng, elos, rounds=50):
    pairs = np.array([*combinations(range(len(elos)), 2)] * 2 * rounds, np.int32)
    first, second = pairs.T
    chance = 1 / (1 + 10 ** ((np.take(elos, second) - np.take(elos, first)) / 400))
    score = (rng.random(len(pairs)) < chance).astype(float)
    cluster = np.arange(len(pairs)) * rounds // len(pairs)
    return fit(Results(len(elos), first, second, score, cluster))


@pytest.mark.parametrize("players", [2, 8])
def test_among_equals_a_lead_is_seldom_called_more_than_noise(players):
    rng = np.random.default_rng(players)
    found = [best_of(league(rng, [0] * players), range(players)) for _ in range(200)]
    assert sum(not best.close for best in found) <= 16
    assert sum(len(best.close) < players - 1 for best in found) <= 16


def test_a_real_lead_is_clear_and_only_rivals_are_close():
    rng = np.random.default_rng(1)
    alone = best_of(league(rng, [0, 200, 20]), range(3))
    assert (alone.player, alone.close) == (1, [])
    assert alone.lead > alone.margin
    shared = best_of(league(rng, [200, 0, 200]), range(3))
    assert {shared.player, *shared.close} == {0, 2}
