"""The blockwise scatter equals its plain definition, for clusters of any size."""

import numpy as np
import pytest

from upcard_server.ratings.results import Results
from upcard_server.ratings.scatter import cluster_scatter


@pytest.mark.parametrize(("players", "decks"), [(3, 2), (5, 9000), (100, 30_000)])
def test_scatter_matches_the_full_table(players, decks):
    rng, rows = np.random.default_rng(0), 140_000
    first = rng.integers(players, size=rows)
    second = (first + rng.integers(1, players, size=rows)) % players
    score, deck = rng.integers(3, size=rows) / 2, rng.integers(decks, size=rows)
    expected = rng.random((players, players))
    table, present = np.zeros((decks, players)), np.zeros((decks, players), dtype=bool)
    for player, sign in ((first, 1), (second, -1)):
        np.add.at(table, (deck, player), sign * (score - expected[first, second]))
        present[deck, player] = True

    scatter, clusters = cluster_scatter(Results(players, first, second, score, deck), expected)

    np.testing.assert_allclose(scatter, table.T @ table, atol=1e-8)
    assert list(clusters) == list(present.sum(axis=0))
