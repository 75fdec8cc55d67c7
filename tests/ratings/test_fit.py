"""The standings agree with an outside reference, and their intervals tell the truth."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest

from tests.ratings.rows import results_of
from tests.ratings.simulated import coverage, league
from upcard_server.ratings.fit import fit

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "ratings"


def pairs(a, b, scores, decks):
    """Mirrored pairs in which `a` makes the same two scores on every deck."""
    return [row for d in range(decks) for row in ((a, b, scores[0], d), (b, a, 1 - scores[1], d))]


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="no reference ratings beside the checkout")
def test_fit_is_within_one_elo_of_ordo():
    ordo = json.loads((REFERENCE / "games_ordo.json").read_text())
    number = list(ordo).index
    games = csv.DictReader((REFERENCE / "games.csv").read_text().splitlines())
    rows = (
        (number(game["first"]), number(game["second"]), float(game["first_score"]), cluster)
        for cluster, game in enumerate(games)
    )
    assert fit(results_of(len(ordo), rows)).elo == pytest.approx(list(ordo.values()), abs=1)


def test_independent_results_get_the_textbook_rating_and_interval():
    rated = fit(results_of(2, ((0, 1, float(n % 4 > 0), n) for n in range(4000))))
    lead = 400 * np.log10(3)
    error = 400 / np.log(10) / np.sqrt(4000 * 0.75 * 0.25)
    assert rated.elo == pytest.approx([1500 + lead / 2, 1500 - lead / 2], abs=0.05)
    assert rated.high - rated.low == pytest.approx([1.96 * error] * 2, rel=0.01)


@pytest.mark.parametrize(
    ("elo", "decks", "luck"),
    [([0, 60], 200, 0.7), ([0, 400, 450], 50, 0.3), (np.linspace(0, 300, 8), 15, 0.7)],
)
def test_intervals_cover_the_truth_95_times_in_100(elo, decks, luck):
    assert 0.93 <= coverage(np.random.default_rng(1), elo, decks, luck, leagues=1000) <= 0.97


def test_mirroring_narrows_the_interval():
    mirrored = league(np.random.default_rng(2), [0, 20], decks=500, luck=0.8)
    paired, unpaired = fit(mirrored), fit(replace(mirrored, cluster=np.arange(1000)))
    assert np.all(paired.high - paired.low < 0.6 * (unpaired.high - unpaired.low))


@pytest.mark.parametrize("scores", [(1, 0), (0.5, 0.5)], ids=["split", "drawn"])
def test_level_pairs_narrow_the_interval_but_never_to_nothing(scores):
    fits = [fit(results_of(2, pairs(0, 1, scores, decks))) for decks in (1, 10, 100, 1000)]
    assert all(list(rated.elo) == [1500, 1500] for rated in fits)
    assert all(rated.chance_above(0, 1) == 0.5 for rated in fits)
    margins = [rated.high[0] - 1500 for rated in fits]
    assert 200 < margins[0] < 1000
    assert margins == sorted(margins, reverse=True)
    assert margins[-1] > 0.3


@pytest.mark.parametrize("decks", [15, 200, 20_000])
def test_perfect_score_is_finite_with_a_wide_interval(decks):
    rated = fit(results_of(2, pairs(0, 1, (1, 1), decks)))
    # The smallest lead that sweeps every deck one time in twenty.
    plausible = 400 * np.log10(decks / 3)
    assert rated.low[0] < 1500 + plausible / 2 < rated.elo[0] < 3000
    assert 300 < rated.high[0] - rated.elo[0] < 1000
    assert 0.95 < rated.chance_above(0, 1) < 1


def test_runaway_winner_does_not_blur_the_order_of_the_rest():
    rows = pairs(0, 1, (1, 1), 100) + pairs(0, 2, (1, 1), 100) + pairs(1, 2, (1, 0.5), 100)
    rated = fit(results_of(3, rows))
    assert rated.low[1] < rated.high[2]
    assert rated.chance_above(1, 2) > 0.999


def test_chance_above_agrees_with_the_interval():
    rated = fit(league(np.random.default_rng(3), [0, 30], decks=20, luck=0.3))
    errors = 1.96 * (rated.elo[0] - 1500) / (rated.high[0] - rated.elo[0])
    assert errors != 0
    assert rated.chance_above(0, 1) == pytest.approx(NormalDist().cdf(errors), abs=1e-4)
    assert rated.chance_above(0, 1) + rated.chance_above(1, 0) == pytest.approx(1)


def test_groups_that_never_met_are_rated_apart():
    rows = pairs(0, 3, (1, 0.5), 40)
    alone = fit(results_of(2, pairs(0, 1, (1, 0.5), 40)))
    rated = fit(results_of(6, rows + pairs(1, 4, (1, 1), 40) + pairs(4, 5, (1, 0), 40)))
    assert list(rated.group) == [0, 1, 2, 0, 1, 1]
    assert rated.low[[0, 3]] == pytest.approx(alone.low)
    assert rated.elo[[1, 4, 5]].mean() == pytest.approx(1500)
    assert (rated.elo[2], rated.high[2]) == pytest.approx((1500, 3460), abs=0.1)
    assert rated.chance_above(1, 3) == 0.5


@pytest.mark.parametrize("players", [0, 1, 3])
def test_no_results_leave_the_prior(players):
    rated = fit(results_of(players, []))
    assert list(rated.elo) == [1500] * players
    assert list(rated.low.round()) == [-460] * players
    assert list(rated.group) == list(range(players))
    assert rated.provisional.all()


def test_under_thirty_decks_is_provisional():
    rated = fit(results_of(3, pairs(0, 1, (1, 0), 30) + pairs(0, 2, (1, 0), 29)))
    assert list(rated.provisional) == [False, False, True]


def test_order_and_deck_numbers_do_not_matter():
    rng = np.random.default_rng(4)
    r = league(rng, [0, 50, 100, 400], decks=40, luck=0.5)
    rows = list(zip(r.first, r.second, r.score, 2**62 - 7 * r.cluster, strict=True))
    rng.shuffle(rows)
    before, after = fit(r), fit(results_of(4, rows))
    for figure in ("elo", "low", "high"):
        assert getattr(after, figure) == pytest.approx(getattr(before, figure), abs=1e-6)
