"""The rules of Hurricane. In the positions, seat 0 is to play in the last round."""

from functools import partial
from random import Random

import pytest

from tests.games import positions
from tests.games.positions import HURRICANE, hurricane, legal, shuffled
from upcard import Card, HurricaneMove, IllegalMove
from upcard.games.cards import parse_cards, write_cards
from upcard.games.hurricane import VALUES, priority
from upcard.games.hurricane.scoring import score

play = partial(positions.play, HURRICANE)


def lay(state, times):
    for _ in range(times):
        state.play(HurricaneMove(state.hands[state.to_move][0]))


def test_the_pack_has_40_cards_worth_1_to_10():
    assert len(set(HURRICANE.cards)) == 40
    for suit in "CDHS":
        assert [VALUES[Card(rank + suit)] for rank in "A234567JQK"] == list(range(1, 11))


@pytest.mark.parametrize("dealer", [0, 1])
def test_three_rounds_are_dealt_in_threes_and_only_the_first_feeds_the_table(dealer):
    deck = shuffled(HURRICANE, Random(1))
    state = HURRICANE.deal(deck, dealer)
    assert state.table == sorted(deck[3:7])
    for number, (a, b, c, d) in enumerate([(0, 7, 10, 13), (16, 19, 22, 25), (28, 31, 34, 37)]):
        assert state.hands[1 - dealer] == sorted(deck[a : a + 3] + deck[c : c + 3])
        assert state.hands[dealer] == sorted(deck[b : b + 3] + deck[d : d + 3])
        assert len(state.table) == 4 + 12 * number
        for _ in range(6):
            for seat in (1 - dealer, dealer):
                assert (state.to_move, state.outcome) == (seat, None)
                lay(state, 1)
    assert state.outcome


def test_a_card_takes_any_set_with_its_sum_or_is_laid_and_captures_come_first():
    *captures, last = legal(hurricane("6H", "KC", table="6C 3D 3S AH 2C"))
    sets = ["6C", "3D 3S", "AH 2C 3D", "AH 2C 3S"]
    assert (sorted(captures), last) == (sorted(f"6H takes {cards}" for cards in sets), "6H")


def test_emptying_the_table_is_a_hurricane_whatever_the_order_of_the_cards():
    state = play(hurricane("2H KD", "KC KS", table="AC AD"), "2H takes AD AC")
    assert (state.hurricanes, write_cards(state.won[0])) == ([1, 0], "2H AC AD")


@pytest.mark.parametrize(
    ("move", "rule"),
    [
        ("6H takes 3D 3D", "twice"),
        ("6H takes 3D 3S", "3S is not on the table"),
        ("6H takes 3D", "add up to 6, not 3"),
        ("3C takes 3D", "not in the hand"),
        ("8H", "not in the hand"),
    ],
)
def test_a_false_capture_is_illegal(move, rule):
    with pytest.raises(IllegalMove, match=rule):
        play(hurricane("6H", "3C", table="3D"), move)


def test_the_very_last_play_can_be_a_hurricane():
    state = play(hurricane("2C", "5S", table="3D"), "2C", "5S takes 2C 3D")
    assert (state.hurricanes, state.outcome.points) == ([0, 1], (0, 3))


def test_the_last_capturer_takes_what_is_left_which_is_no_hurricane():
    state = hurricane("2C JC", "3S QS", table="2D 3D KH")
    play(state, "2C takes 2D", "3S takes 3D", "JC", "QS")
    assert sorted(state.won[1]) == parse_cards("3D 3S JC QS KH")
    assert (state.table, state.hurricanes) == ([], [0, 0])


def test_if_nobody_captures_nobody_takes_the_table_or_scores():
    state = HURRICANE.deal(HURRICANE.cards, 0)
    lay(state, 36)
    assert (state.won, state.outcome.points) == ([(), ()], (0, 0))


def test_a_king_can_have_1701_captures():
    state = hurricane("KS", "KH", table=write_cards(HURRICANE.cards[:-1]))
    assert sum(bool(move.takes) for move in set(state.legal_moves())) == 1701


@pytest.mark.parametrize(
    ("first", "second", "points"),
    [
        ("2C", "2D", (0, 0)),
        ("7C KC", "7D", (1, 0)),
        ("2H", "2D", (1, 0)),
        ("7H 2C", "2H 7C", (1, 0)),
        ("3C", "2D", (1, 0)),
        ("7H 7C", "2D", (4, 0)),
    ],
    ids=["all tied", "most cards", "most hearts", "seven of hearts", "priority", "all four"],
)
def test_each_category_scores_1(first, second, points):
    won = [parse_cards(first), parse_cards(second)]
    assert score(HURRICANE.rules, won, [0, 0]).points == points
    assert score(HURRICANE.rules, won[::-1], [2, 1]).points == (points[1] + 2, points[0] + 1)


def test_20_cards_each_scores_most_cards_for_nobody():
    outcome = score(HURRICANE.rules, [HURRICANE.cards[:20], HURRICANE.cards[20:]], [0, 0])
    assert (None, "nobody scores for most cards: 20 each") in outcome.reasons
    assert outcome.points == (0, 2)


@pytest.mark.parametrize(
    ("cards", "total"), [("7C 7D 7S", 63), ("KC QD JH 2S", 39), ("KC 7C AC", 21), ("", 0)]
)
def test_the_priority_adds_the_best_card_of_each_suit_and_0_for_a_missing_one(cards, total):
    assert priority(parse_cards(cards), HURRICANE.rules) == total


def test_the_priority_has_its_own_scale():
    counts = [priority([Card(rank + "C")], HURRICANE.rules) for rank in "76A5432KQJ"]
    assert counts == [21, 18, 16, 15, 14, 13, 12, 10, 9, 8]
