"""The rules of 66. In the positions, hearts are trumps and seat 0 leads."""

from functools import partial
from random import Random

import pytest

from tests.games import positions
from tests.games.positions import SIXTY_SIX, legal, shuffled, sixty_six
from upcard import Card, IllegalMove, SixtySixMove, Suit
from upcard.games.cards import parse_cards, write_cards
from upcard.games.sixty_six import POINTS, beats

play = partial(positions.play, SIXTY_SIX)
STOCK = "JC JD JS JH"


def refuses(state, move, rule):
    assert move not in legal(state)
    with pytest.raises(IllegalMove, match=rule):
        play(state, move)


def test_the_pack_has_24_cards_ranked_by_their_points():
    assert len(set(SIXTY_SIX.cards)) == 24
    for suit in "CDHS":
        cards = [Card(rank + suit) for rank in "ATKQJ9"]
        assert [POINTS[card] for card in cards] == [11, 10, 4, 3, 2, 0]
        for place, card in enumerate(cards):
            assert [lead for lead in cards if beats(card, lead, Suit.HEARTS)] == cards[place + 1 :]


@pytest.mark.parametrize("dealer", [0, 1])
def test_cards_go_one_by_one_to_the_non_dealer_first_who_leads(dealer):
    deck = shuffled(SIXTY_SIX, Random(1))
    state = SIXTY_SIX.deal(deck, dealer)
    assert state.hands[1 - dealer] == sorted(deck[n] for n in (0, 2, 4, 6, 8, 10))
    assert state.hands[dealer] == sorted(deck[n] for n in (1, 3, 5, 7, 9, 11))
    assert (state.view(0).turned, state.trump) == (deck[12], deck[12].suit)
    assert state.to_move == 1 - dealer


def test_the_winner_draws_first_and_the_turned_card_is_drawn_last_in_public():
    deck = shuffled(SIXTY_SIX, Random(2))
    state, order = SIXTY_SIX.deal(deck, 0), [*deck[13:], deck[12]]
    for first, second in zip(order[::2], order[1::2], strict=True):
        for _ in range(2):
            state.play(SixtySixMove(state.hands[state.to_move][0]))
        assert first in state.hands[state.to_move]
        assert second in state.hands[1 - state.to_move]
    view = state.view(state.to_move)
    assert (view.turned, view.stock_size, view.opponent_shown) == (None, 0, (deck[12],))


@pytest.mark.parametrize(
    ("reply", "taker", "points"), [("KS", 0, 14), ("AS", 1, 21), ("AD", 0, 21), ("9H", 1, 10)]
)
def test_the_higher_card_of_the_suit_takes_the_trick_unless_a_trump_does(reply, taker, points):
    state = play(sixty_six("TS 9C 9D QC", "KS AS AD 9H", STOCK), "TS", reply)
    assert (state.to_move, state.points[taker], state.points[1 - taker]) == (taker, points, 0)


@pytest.mark.parametrize(
    ("hand", "allowed"), [("9S AS AH", "AS 9S"), ("9H AD", "9H"), ("AD 9C", "AD 9C")]
)
@pytest.mark.parametrize(("stock", "moves"), [("", ["TS"]), (STOCK, ["close", "TS"])])
def test_without_a_stock_the_follower_follows_suit_else_trumps(hand, allowed, stock, moves):
    assert legal(play(sixty_six("TS TC TD", hand, stock), *moves)) == allowed.split()


def test_a_broken_duty_is_named():
    refuses(play(sixty_six("TS TC TD", "9S AS AH"), "TS"), "AH", "must follow suit")
    refuses(play(sixty_six("TS TC", "9H AD"), "TS"), "AD", "must trump")


@pytest.mark.parametrize(("reply", "suits"), [("9S", ""), ("9H", "S"), ("9D", "HS")])
def test_failing_the_duty_shows_which_suits_the_follower_lacks(reply, suits):
    view = play(sixty_six("TS TC", f"{reply} 9C"), "TS", reply).view(0)
    assert view.opponent_lacks == tuple(c for c in SIXTY_SIX.cards if str(c.suit) in suits)


def test_any_card_may_follow_while_the_stock_is_open_and_shows_nothing():
    state = play(sixty_six("TS TC TD", "9S AH AD", STOCK), "TS")
    assert legal(state) == ["AD", "AH", "9S"]
    assert play(state, "AD").view(0).opponent_lacks == ()


def test_a_marriage_is_optional_and_either_card_may_be_led():
    state = sixty_six("KC QC", "9S 9D", STOCK, points=(40, 0))
    assert set(legal(state)) == {"KC", "QC", "KC marriage", "QC marriage", "close"}
    refuses(state, "KC marriage stop", "66 points")
    play(state, "KC")
    assert (state.points[0], state.view(1).opponent_shown) == (40, ())


@pytest.mark.parametrize(("suit", "points"), [("C", 20), ("H", 40)])
def test_a_marriage_counts_at_once_and_shows_the_partner_until_it_is_played(suit, points):
    state = play(sixty_six(f"K{suit} Q{suit}", "9S 9D", STOCK), f"Q{suit} marriage")
    assert state.view(1).opponent_points == points
    assert write_cards(state.view(1).opponent_shown) == f"K{suit}"
    assert play(state, "9S", f"K{suit}").view(1).opponent_shown == ()


@pytest.mark.parametrize("move", ["KH marriage stop", "QH marriage stop"])
def test_a_marriage_that_brings_66_may_stop_before_the_reply(move):
    assert play(sixty_six("KH QH", "AH 9D", STOCK, (26, 40)), move).outcome.points == (1, 0)
    refuses(sixty_six("KH QH", "AH 9D", STOCK, (25, 40)), move, "66 points")


@pytest.mark.parametrize("move", ["KC marriage", "AC marriage"])
def test_a_marriage_needs_the_partner_in_hand(move):
    refuses(sixty_six("KC QD AC", "QC 9D 9S", STOCK), move, "king and the queen")


def test_no_marriage_once_the_stock_is_closed_or_used_up():
    refuses(sixty_six("KC QC", "9S 9D"), "KC marriage", "stock is open")
    refuses(play(sixty_six("KC QC", "9S 9D", STOCK), "close"), "KC marriage", "stock is open")


@pytest.mark.parametrize(("move", "points"), [("KC marriage", 0), ("close", 0), ("stop", 70)])
def test_the_follower_may_only_play_a_card(move, points):
    refuses(play(sixty_six("9S 9D", "KC QC", STOCK, (0, points)), "9S"), move, "only the leader")


def test_stopping_below_66_is_illegal():
    refuses(sixty_six("AS", "9S", points=(65, 0)), "stop", "66 points, not 65")


@pytest.mark.parametrize(("opponent", "worth"), [(33, 1), (32, 2), (2, 2), (0, 3)])
def test_a_win_is_worth_more_the_fewer_points_the_opponent_has(opponent, worth):
    assert play(sixty_six("AS", "9S", points=(66, opponent)), "stop").outcome.points == (worth, 0)


def test_a_trick_of_two_nines_does_not_save_the_loser():
    state = play(sixty_six("9S AC AD", "9H JC JD", points=(60, 0)), "9S", "9H", "JC", "AC", "stop")
    assert state.won[1] == tuple(parse_cards("9S 9H"))
    assert state.outcome.points == (3, 0)


def test_a_marriage_without_a_trick_does_save_the_loser():
    state = play(sixty_six("KC QC", "AC 9D", STOCK, (0, 60)), "KC marriage", "AC", "stop")
    assert state.outcome.points == (0, 2)


def test_the_closer_leads_and_nobody_draws_again():
    state = play(sixty_six("AS AC", "9S 9C", STOCK), "close")
    assert state.to_move == 0
    refuses(state, "close", "stock is open")
    play(state, "AS", "9S")
    assert (legal(state), len(state.stock)) == (["AC"], 4)


def test_the_stock_may_be_closed_down_to_its_last_two_cards_but_only_below_66():
    assert "close" in legal(sixty_six("AS", "9S", "JS JH", points=(65, 0)))
    refuses(sixty_six("AS", "9S", STOCK, points=(66, 0)), "close", "below 66")
    refuses(sixty_six("AS", "9S"), "close", "stock is open")


@pytest.mark.parametrize(("before", "result"), [(54, (0, 3)), (55, (3, 0))])
def test_when_a_closed_deal_runs_out_the_closer_needs_66(before, result):
    state = play(sixty_six("AS", "9S", STOCK, (before, 40)), "close", "AS", "9S")
    assert state.outcome.points == result


def test_a_closer_with_66_wins_even_if_the_opponent_takes_the_last_trick_with_66():
    state = sixty_six("AS 9C", "9S AC", STOCK, (60, 60))
    assert play(state, "close", "AS", "9S", "9C", "AC").outcome.points == (3, 0)


@pytest.mark.parametrize(("lead", "reply", "result"), [("AS", "TS", (3, 0)), ("9C", "AC", (0, 3))])
def test_a_closed_deal_is_worth_3_to_whoever_stops(lead, reply, result):
    state = sixty_six("AS 9C", "TS AC", STOCK, (60, 60))
    assert play(state, "close", lead, reply, "stop").outcome.points == result


@pytest.mark.parametrize(
    ("before", "result"),
    [((55, 80), (1, 0)), ((54, 66), (0, 1)), ((10, 99), (0, 2)), ((54, 55), (0, 0))],
)
def test_when_the_cards_run_out_the_last_trick_has_first_claim_and_no_bonus(before, result):
    assert play(sixty_six("AS", "9S", points=before), "AS", "9S").outcome.points == result


def test_the_trump_nine_cannot_be_exchanged():
    refuses(sixty_six("9H AS", "9S 9C", STOCK), "exchange", "other variants")


def test_stops_are_listed_first_and_close_last():
    moves = legal(sixty_six("KC QC KH QH", "9S", STOCK, (30, 0)))
    assert (moves[:2], moves[-1]) == (["QH marriage stop", "KH marriage stop"], "close")
    stops = ["stop" in move for move in legal(sixty_six("KC QC", "9S", STOCK, (66, 0)))]
    assert stops == [True] * 3 + [False] * 4
