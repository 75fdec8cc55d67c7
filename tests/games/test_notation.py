"""How cards and moves are written, and the difference between malformed and illegal."""

import copy
import pickle

import pytest

from tests.games.positions import HURRICANE, SIXTY_SIX, play, sixty_six
from upcard import Card, IllegalMove, MalformedMove, Rank, Suit


def test_a_card_reads_well():
    card = Card("th")
    assert (card.rank, card.suit) == (Rank.TEN, Suit.HEARTS)
    assert f"{card!s} {card:>3} {[card]} {card.rank}{card.suit}" == "TH  TH [TH] TH"
    assert card is Card.of(Rank.TEN, Suit.HEARTS) is Card(int(card))
    assert card is pickle.loads(pickle.dumps(card)) is copy.deepcopy(card)


@pytest.mark.parametrize("card", ["", "H", "1H", "10H", "HT", "AHH", 0, 53, -1, None])
def test_anything_else_is_not_a_card(card):
    with pytest.raises(MalformedMove, match="not a card"):
        Card(card)


@pytest.mark.parametrize(
    ("game", "text"),
    [(SIXTY_SIX, t) for t in ("AH", "KH marriage", "KH marriage stop", "close", "stop", "exchange")]
    + [(HURRICANE, t) for t in ("6H", "6H takes 3D 3S")],
)
def test_notation_reads_back_in_any_case_and_spacing(game, text):
    move = game.parse_move(text)
    assert str(move) == f"{move}" == text
    assert game.parse_move(f" {text.swapcase().replace(' ', '  ')}\r\n") == move


def test_the_order_of_captured_cards_does_not_matter():
    assert HURRICANE.parse_move("6H takes 3S 3D") == HURRICANE.parse_move("6H takes 3D 3S")


@pytest.mark.parametrize(
    ("game", "text"),
    [(SIXTY_SIX, t) for t in ("", "marriage", "KH stop", "AH KH", "close AH", "6H takes 6C")]
    + [(HURRICANE, t) for t in ("", "stop", "6H takes", "6H 3D 3S", "6H takes XX", "KH marriage")],
)
def test_text_that_is_no_move_is_malformed(game, text):
    with pytest.raises(MalformedMove):
        game.parse_move(text)


@pytest.mark.parametrize("text", ["2C", "KH", "AS marriage", "stop"])
def test_a_well_formed_move_against_the_rules_is_illegal_and_named(text):
    with pytest.raises(IllegalMove, match=f"^{text}: "):
        play(SIXTY_SIX, sixty_six("AS", "9S"), text)
