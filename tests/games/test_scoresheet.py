"""When a match ends, and who wins it."""

import pytest

from tests.games.positions import HURRICANE, SIXTY_SIX
from upcard.games.match import Scoresheet


def after(game, *deals):
    sheet = Scoresheet(game, first_dealer=1)
    for points in deals:
        assert not sheet.over
        sheet.record(points)
    return sheet


def test_the_dealer_alternates_even_after_a_drawn_deal():
    assert [after(SIXTY_SIX, *[(0, 0)] * deals).dealer for deals in range(4)] == [1, 0, 1, 0]


@pytest.mark.parametrize(("game", "target"), [(SIXTY_SIX, 7), (HURRICANE, 16)])
def test_reaching_the_target_wins(game, target):
    first = after(game, (target - 1, target - 1), (1, 0))
    second = after(game, (target - 1, target - 1), (0, 3))
    assert (first.over, first.winner, second.over, second.winner) == (True, 0, True, 1)


def test_both_reaching_16_brings_a_decider_whatever_the_totals():
    assert not after(HURRICANE, (14, 15)).decider
    sheet = after(HURRICANE, (14, 15), (5, 1))
    assert (sheet.score, sheet.decider, sheet.over) == ((19, 16), True, False)


def test_a_decider_is_repeated_while_tied_and_judged_on_its_own_points():
    sheet = after(HURRICANE, (14, 15), (5, 1), (2, 2), (0, 0), (1, 2))
    assert (sheet.score, sheet.over, sheet.winner) == ((22, 20), True, 1)


@pytest.mark.parametrize("game", [SIXTY_SIX, HURRICANE])
@pytest.mark.parametrize(("first", "winner"), [((0, 0), None), ((1, 0), 0), ((0, 2), 1)])
def test_after_40_deals_the_higher_score_wins(game, first, winner):
    sheet = after(game, first, *[(0, 0)] * 39)
    assert (sheet.over, sheet.winner) == (True, winner)


@pytest.mark.parametrize(("last", "winner"), [((2, 2), 0), ((1, 2), 1)])
def test_a_decider_in_deal_40_counts_unless_it_is_tied(last, winner):
    sheet = after(HURRICANE, (19, 16), *[(2, 2)] * 38, last)
    assert (sheet.over, sheet.winner) == (True, winner)
