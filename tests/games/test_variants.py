"""Each option in which the variants differ, tried in every game of its family.

In the positions, seat 0 is to move and hearts are trumps. An `each` lists the answers of the games.
"""

from random import Random

import pytest

from tests.games.positions import hurricane, legal, play, shuffled, sixty_six
from upcard import Card, IllegalMove
from upcard.games import GAMES
from upcard.games.cards import parse_cards
from upcard.games.hurricane import priority
from upcard.games.hurricane.scoring import score
from upcard.games.match import Scoresheet

FAMILIES = {3: ("66", "schnapsen", "santase"), 2: ("hurricane", "scopa")}
STOCK = "JC JD JS TH"


def each(*answers):
    names = FAMILIES[len(answers)]
    cases = [(GAMES[name], answer) for name, answer in zip(names, answers, strict=True)]
    return pytest.mark.parametrize(("game", "answer"), cases, ids=names)


def position(game, hand, other, stock=STOCK, points=(0, 0), tricks=(1, 1)):
    state = sixty_six(hand, other, stock, points)
    state.rules = game.rules
    state.won = [tuple(parse_cards("QD KD")) * count for count in tricks]
    return state


def table(game, hand, other, cards):
    state = hurricane(hand, other, cards)
    state.rules = game.rules
    return state


def allowed(game, state, move):
    """Whether the move is legal, by the list and by the referee's check alike."""
    try:
        play(game, state.copy(), move)
    except IllegalMove:
        assert move not in legal(state)
        return False
    assert move in legal(state)
    return True


@each(("A9TJQK", 6), ("ATJQK", 5), ("A9TJQK", 6))
def test_the_pack_and_the_hands(game, answer):
    (ranks, size), deck = answer, shuffled(game, Random(1))
    assert [str(card) for card in game.cards] == [rank + suit for rank in ranks for suit in "CDHS"]
    state = game.deal(deck, 1)
    assert state.hands == [sorted(deck[seat : 2 * size : 2]) for seat in (0, 1)]
    assert state.view(0).turned == deck[2 * size]


def moments(game, hand, move):
    """The moments of a deal at which seat 0 may make the move."""
    states = {
        "first": position(game, hand, "AS AC", tricks=(0, 0)),
        "middle": position(game, hand, "AS AC"),
        "two-left": position(game, hand, "AS AC", "JS TH"),
        "closed": play(game, position(game, hand, "AS AC"), "close"),
        "used-up": position(game, hand, "AS AC", ""),
        "following": position(game, hand, "AS AC"),
    }
    states["following"].to_move = 1
    play(game, states["following"], "AS")
    return " ".join(name for name, state in states.items() if allowed(game, state, move))


@each("", "first middle two-left", "middle")
def test_when_the_turned_card_may_be_exchanged(game, answer):
    assert moments(game, "JH TS" if game.name == "schnapsen" else "9H TS", "exchange") == answer


@pytest.mark.parametrize(
    ("name", "low", "higher"), [("schnapsen", "JH", "QH"), ("santase", "9H", "JH")]
)
def test_the_exchange_takes_the_lowest_trump_is_public_and_keeps_the_lead(name, low, higher):
    game = GAMES[name]
    assert not allowed(game, position(game, f"{higher} TS", "AS AC"), "exchange")
    state = play(game, position(game, f"{low} TS", "AS AC"), "exchange")
    assert (state.hands[0], state.to_move) == (parse_cards("TH TS"), 0)
    view = state.view(1)
    assert (view.turned, view.opponent_shown, view.stock_size) == (Card(low), (Card("TH"),), 4)


@each(
    "first middle two-left",
    "first middle two-left closed used-up",
    "middle two-left closed used-up",
)
def test_when_a_marriage_may_be_announced(game, answer):
    assert moments(game, "KC QC", "KC marriage") == answer


@each("first middle two-left", "first middle two-left", "middle")
def test_when_the_stock_may_be_closed(game, answer):
    assert moments(game, "KC QC", "close") == answer


@each(False, False, False)
def test_nobody_closes_with_66(game, answer):
    assert allowed(game, position(game, "AS", "TS", points=(66, 0)), "close") == answer


@each(["AS", "QS"], ["AS"], ["AS"])
def test_the_duty_to_beat_the_lead(game, answer):
    assert legal(play(game, position(game, "TS", "AS QS AH"), "TS")) == ["AH", "AS", "QS"]
    for state in (
        position(game, "TS", "AS QS AH", ""),
        play(game, position(game, "TS", "AS QS AH"), "close"),
    ):
        play(game, state, "TS")
        assert [move for move in ("AH", "AS", "QS") if allowed(game, state, move)] == answer
    assert legal(play(game, position(game, "TS", "QS KS AH", ""), "TS")) == ["QS", "KS"]


@each(40, 40, 40)
def test_a_marriage_counts_at_once_for_a_player_with_a_trick(game, answer):
    assert play(game, position(game, "KH QH", "AH AC"), "KH marriage").points == [answer, 0]


@pytest.mark.parametrize(("name", "counted"), [("66", 40), ("schnapsen", 0)])
def test_an_opening_marriage_waits_for_a_trick_only_in_schnapsen(name, counted):
    game = GAMES[name]
    state = play(game, position(game, "KH QH", "AH AC", tricks=(0, 0)), "KH marriage", "AH")
    assert (state.view(0).points, state.view(0).pending_points) == (counted, 40 - counted)
    play(game, state, "AC", "QH")
    assert (state.view(0).points, state.view(0).pending_points) == (54, 0)


@pytest.mark.parametrize(
    ("before", "answers"),
    [
        ((45, 60), [(0, 0), (1, 0), (1, 0)]),  # 60 each, and the last trick's 10 decide
        ((40, 65), [(0, 0), (1, 0), (0, 0)]),  # the 10 make it 65 each
        ((35, 70), [(0, 1), (1, 0), (0, 1)]),
        ((75, 30), [(2, 0), (1, 0), (2, 0)]),
        ((10, 95), [(0, 2), (1, 0), (0, 1)]),  # the 10 lift the loser from 25 to 35
    ],
)
def test_nobody_stops_and_seat_0_takes_a_last_trick_of_15(before, answers):
    for name, answer in zip(FAMILIES[3], answers, strict=True):
        game = GAMES[name]
        assert (
            play(game, position(game, "AS", "KS", "", before), "AS", "KS").outcome.points == answer
        )


@pytest.mark.parametrize(
    ("name", "points", "tricks", "worth"),
    [(name, *row) for name in FAMILIES[3] for row in [(33, 2, 1), (32, 2, 2), (0, 0, 3)]]
    + [("66", 0, 1, 3), ("santase", 0, 1, 2), ("66", 20, 0, 2), ("schnapsen", 20, 0, 3)],
)
def test_what_a_stop_is_worth(name, points, tricks, worth):
    game = GAMES[name]
    state = position(game, "AS", "KS", points=(66, points), tricks=(4, tricks))
    assert play(game, state, "stop").outcome.points == (worth, 0)


@pytest.mark.parametrize(
    ("defender", "tricks", "answers"), [(0, 0, [3, 3, 2]), (30, 2, [3, 2, 1]), (33, 2, [3, 1, 1])]
)
def test_the_closer_wins_after_losing_a_trick_of_15(defender, tricks, answers):
    for name, answer in zip(FAMILIES[3], answers, strict=True):
        game = GAMES[name]
        state = position(game, "KS AC", "AS TC", points=(50, defender), tricks=(3, tricks))
        assert play(game, state, "close", "KS", "AS", "TC", "AC").outcome.points == (answer, 0)


@each(3, 3, 3)
def test_the_closer_stops_before_the_opponent_has_a_trick(game, answer):
    state = position(game, "AS AC", "KS TC", points=(60, 0), tricks=(3, 0))
    assert play(game, state, "close", "AS", "KS", "stop").outcome.points == (answer, 0)


@pytest.mark.parametrize(("tricks", "answers"), [(0, [3, 3, 3]), (1, [3, 2, 3])])
def test_the_closer_ends_on_65(tricks, answers):
    for name, answer in zip(FAMILIES[3], answers, strict=True):
        game = GAMES[name]
        state = position(game, "KS AC", "AS TC", points=(44, 7 * tricks), tricks=(3, tricks))
        assert play(game, state, "close", "KS", "AS", "TC", "AC").outcome.points == (0, answer)


@each(3, 2, 3)
def test_the_closer_fails_when_the_opponent_stops_first(game, answer):
    state = position(game, "KS AC", "AS TC", points=(50, 60))
    assert play(game, state, "close", "KS", "AS", "stop").outcome.points == (0, answer)


@pytest.mark.parametrize(
    ("name", "target"),
    [("66", 7), ("schnapsen", 7), ("santase", 11), ("hurricane", 16), ("scopa", 11)],
)
def test_the_target(name, target):
    sheet = Scoresheet(GAMES[name], 0)
    sheet.record((0, target - 1))
    assert not sheet.over
    sheet.record((0, 1))
    assert (sheet.over, sheet.winner) == (True, 1)


def test_scopa_is_dealt_in_six_rounds_of_three():
    game, rng = GAMES["scopa"], Random(1)
    deck = shuffled(game, rng)
    state = game.deal(deck, 1)
    assert state.table == sorted(deck[3:7])
    for starts in [(0, 7), (10, 13), (16, 19), (22, 25), (28, 31), (34, 37)]:
        assert state.hands == [sorted(deck[start : start + 3]) for start in starts]
        for _ in range(6):
            state.play(rng.choice(state.legal_moves()))
    assert state.outcome


@each((2, 0), (0, 2))
def test_the_scoring_suit(game, answer):
    won = [parse_cards("7H 2C"), parse_cards("7D 2S")]
    assert score(game.rules, won, [0, 0]).points == answer


@each((True, True, True), (True, False, False))
def test_a_card_with_an_equal_and_a_sum_on_the_table(game, answer):
    state = table(game, "6H", "KC", "6C 3D 3S")
    moves = ("6H takes 6C", "6H takes 3D 3S", "6H")
    assert tuple(allowed(game, state, move) for move in moves) == answer


def test_scopa_leaves_the_choice_of_card_and_of_sum_free():
    state = table(GAMES["scopa"], "5H KH", "KC QC", "AC 2C 3S 2D")
    sums = ["2C 3S", "2D 3S", "AC 2C 2D"]
    assert set(legal(state)) == {"KH", *(f"5H takes {cards}" for cards in sums)}


@each((48, 63), (51, 0))
def test_the_priority_of_courts_and_of_a_missing_suit(game, answer):
    piles = ("KC QD JH 7S", "7C 7D 7S")
    assert tuple(priority(parse_cards(pile), game.rules) for pile in piles) == answer


@each([1, 1], [1, 0])
def test_a_sweep_on_the_last_play(game, answer):
    state = table(game, "2C 3C", "4C 7C", "2D")
    play(game, state, "2C takes 2D", "4C", "3C", "7C takes 3C 4C")
    assert (bool(state.outcome), state.hurricanes) == (True, answer)


@each([0, 1], [0, 1])
def test_a_sweep_at_the_end_of_an_earlier_round_scores(game, answer):
    state = table(game, "3C", "7C", "4C")
    state.stock = list(game.cards[28:])
    assert play(game, state, "3C", "7C takes 3C 4C").hurricanes == answer


@each((False, True, None), (True, False, 0))
def test_both_reach_the_target(game, answer):
    sheet = Scoresheet(game, 0)
    sheet.record((game.target + 1, game.target))
    assert (sheet.over, sheet.decider, sheet.winner) == answer


def test_scopa_plays_on_while_level_past_the_target():
    sheet = Scoresheet(GAMES["scopa"], 0)
    for points in [(11, 11), (2, 2)]:
        sheet.record(points)
        assert (sheet.over, sheet.decider) == (False, False)
    sheet.record((1, 3))
    assert (sheet.over, sheet.winner) == (True, 1)
