"""The greedy sample bot, given turns as they come off the wire."""

from random import Random

import pytest

from tests.games.positions import HURRICANE, SIXTY_SIX, hurricane, shuffled, sixty_six, turn_bytes
from upcard.games import GAMES
from upcard.games.cards import write_cards
from upcard.games.match import Scoresheet
from upcard.shipped import as_choose
from upcard.turn import parse_turn
from upcard.wire.turns import TurnWriter

greedy, random_bot = as_choose("greedy"), as_choose("random")


def winner(game, bots, rng):
    sheet = Scoresheet(game, rng.randrange(2))
    while not sheet.over:
        state, writer = game.deal(shuffled(game, rng), sheet.dealer), TurnWriter(sheet, 1, 1000)
        while not state.outcome:
            turn = parse_turn(writer.turn(state, state.legal_moves(), 0, rng.randbytes(4)))
            move = bots[state.to_move](turn)
            writer.played(state.to_move, move)
            state.play(move)
        sheet.record(state.outcome.points)
    return sheet.winner


def share_won(game, matches):
    rng, seatings = Random(1), [(greedy, random_bot), (random_bot, greedy)]
    return sum(winner(game, seatings[n % 2], rng) == n % 2 for n in range(matches)) / matches


@pytest.mark.parametrize("game", [SIXTY_SIX, HURRICANE], ids=lambda game: game.name)
def test_wins_at_least_85_percent_against_random(game):
    assert share_won(game, 200) >= 0.85


@pytest.mark.parametrize("name", ["schnapsen", "santase", "scopa"])
def test_plays_the_variants_legally_and_wins_most_matches_against_random(name):
    assert share_won(GAMES[name], 60) >= 0.75


def test_stops_as_soon_as_it_can():
    state = sixty_six("KH QH AS", "9S 9C 9D", stock="JS JH", points=(26, 0))
    assert greedy(parse_turn(turn_bytes(SIXTY_SIX, state))).stop


def test_takes_a_hurricane():
    state = hurricane("2C 5S", "KC KD", table="2H 3D")
    assert str(greedy(parse_turn(turn_bytes(HURRICANE, state)))) == "5S takes 2H 3D"


def test_the_same_turn_gets_the_same_move_among_thousands_of_captures():
    state = hurricane("KC KD KH KS", "QC QD QH QS", table=write_cards(HURRICANE.cards[:32]))
    data = turn_bytes(HURRICANE, state, seed=7)
    assert len(state.legal_moves()) > 5000
    assert greedy(parse_turn(data)) == greedy(parse_turn(data)) in state.legal_moves()
