"""`upcard.play`: a match between two functions, with no referee."""

import pytest

import upcard
from upcard.games import GAMES
from upcard.games.match import Scoresheet

every_game = pytest.mark.parametrize("game", GAMES)


def chance(turn):
    return turn.rng.choice(turn.legal_moves)


def first(turn):
    return turn.legal_moves[0]


@every_game
def test_a_seed_fixes_the_match(game):
    one, same, other = (upcard.play(chance, chance, game, seed) for seed in (0, 0, 1))
    assert one == same
    assert one.deals[0].deck != other.deals[0].deck


def test_without_a_seed_the_cards_differ():
    assert upcard.play(first, first).deals[0].deck != upcard.play(first, first).deals[0].deck


@every_game
def test_swapping_the_functions_gives_each_the_other_s_cards(game):
    one, mirror = upcard.play(chance, first, game, 3), upcard.play(first, chance, game, 3)
    pairs = list(zip(one.deals, mirror.deals, strict=False))
    assert len(pairs) >= 2
    assert all((a.dealer, a.deck) == (b.dealer, b.deck) for a, b in pairs)
    assert one.deals[0].moves != mirror.deals[0].moves


@every_game
def test_the_record_replays_and_each_function_is_asked_for_its_own_seat(game):
    asked = []

    def seated(seat):
        def choose(turn):
            asked.append((seat, turn))
            return chance(turn)

        return choose

    match, rules = upcard.play(seated(0), seated(1), game, 2), GAMES[game]
    sheet, turns = Scoresheet(rules, match.deals[0].dealer), iter(asked)
    for number, deal in enumerate(match.deals, 1):
        assert (sheet.over, sheet.dealer) == (False, deal.dealer)
        state = rules.deal(deal.deck, deal.dealer)
        for made, (seat, move) in enumerate(deal.moves):
            function, turn = next(turns)
            assert function == turn.seat == seat == state.to_move
            assert (turn.game, turn.deal, turn.score) == (game, number, sheet.score[seat])
            assert (turn.view, turn.history) == (state.view(seat), deal.moves[:made])
            state.play(move)
        assert state.outcome.points == deal.points
        sheet.record(deal.points)
    assert (sheet.over, sheet.winner, sheet.score) == (True, match.winner, match.score)


def test_a_move_may_be_text():
    def as_text(turn):
        return str(first(turn)).lower()

    assert upcard.play(as_text, first, seed=1) == upcard.play(first, first, seed=1)


@every_game
def test_an_illegal_move_raises_and_names_the_rule(game):
    with pytest.raises(upcard.IllegalMove, match="is not in the hand"):
        upcard.play(lambda turn: str(turn.view.unseen[0]), first, game, 1)


@pytest.mark.parametrize("answer", [None, "", "banana", 3])
def test_an_answer_that_is_no_move_raises(answer):
    with pytest.raises(upcard.MalformedMove):
        upcard.play(first, lambda turn: answer, seed=1)


def test_an_unknown_game_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r'"poker".*66, hurricane, schnapsen'):
        upcard.play(first, first, "poker")
