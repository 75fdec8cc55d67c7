"""Briscola follows its rules, passes `check_game`, and can be drawn."""

import pytest

import upcard
from tests.harness import ROOT
from upcard.testing import check_game

FILE = ROOT / "sample_games/briscola.py"


def dealt(start):
    """A match whose deck starts so. Seat 0 leads, and has the first, third and fifth cards."""
    rest = [card for card in upcard.Match(FILE).game.cards if card not in start.split()]
    return upcard.Match(FILE, decks=[[*start.split(), *rest]], dealer=1)


def test_it_passes_the_check():
    assert check_game(FILE, moves=3000).comparisons


@pytest.mark.parametrize(
    ("lead", "answer", "winner", "points"),
    [("KC", "3C", 1, 14), ("KC", "AD", 0, 15), ("AC", "2H", 1, 11), ("AC", "3C", 0, 21)],
)
def test_a_trick_goes_to_the_trump_or_the_suit_led_and_its_winner_draws_first(
    lead, answer, winner, points
):
    match = dealt("KC 3C AC AD 7S 2H 5H JS QS")
    match.play(lead)
    assert sorted(match.legal_moves) == ["2H", "3C", "AD"]
    match.play(answer)
    table = match.game.card_table(match.view(winner))
    assert (match.to_move, table.tally, table.stock_size) == (winner, f"{points} points", 32)
    assert "JS" in match.view(winner)["hand"] and "QS" in match.view(1 - winner)["hand"]


def test_the_turned_card_is_drawn_last_and_over_half_of_120_points_wins():
    match = dealt("KC 3C AC AD 7S 2H 5H")
    state = match.state
    for number in range(1, 41):
        match.play(match.legal_moves[0])
        if number == 34:
            assert "5H" in state.view(1 - state.to_move)["hand"]
    tallies = [match.game.own.card_table(state.view(seat)).tally for seat in (0, 1)]
    assert sum(tallies) == 120
    assert match.score == (tallies[0] > 60, tallies[1] > 60)
