"""What a bot reads from a turn."""

import copy
import pickle

import pytest

import upcard
from tests.games.positions import HURRICANE, SIXTY_SIX, hurricane, play, turn_bytes
from upcard.turn import parse_turn
from upcard.v1 import referee_pb2 as pb


def opening(game, seed=0):
    return turn_bytes(game, game.deal(game.cards, 1), seed=seed)


def test_the_fields_read_as_plain_values_with_times_in_seconds():
    message = pb.Turn.FromString(opening(HURRICANE))
    fields = {"match_id": 9, "seat": 1, "deal": 5, "score": 19, "opponent_score": 16}
    message.MergeFrom(pb.Turn(**fields, decider=True, move_time_ms=250, reserve_ms=1500))
    message.dealer = 0
    turn = parse_turn(message.SerializeToString())
    assert {name: getattr(turn, name) for name in fields} == fields
    assert (turn.game, turn.dealer, turn.decider) == ("hurricane", 0, True)
    assert (turn.move_time, turn.reserve) == (0.25, 1.5)


@pytest.mark.parametrize(
    ("game", "kinds", "unseen"),
    [
        (SIXTY_SIX, (upcard.SixtySixTurn, upcard.SixtySixView, upcard.SixtySixMove), 17),
        (HURRICANE, (upcard.HurricaneTurn, upcard.HurricaneView, upcard.HurricaneMove), 30),
    ],
)
def test_the_turn_its_view_and_its_moves_are_typed_by_game(game, kinds, unseen):
    turn = parse_turn(opening(game))
    assert (type(turn), type(turn.view), type(turn.legal_moves[0])) == kinds
    assert {type(card) for card in turn.view.hand} == {upcard.Card}
    assert len(turn.view.unseen) == unseen


def test_the_history_names_each_seat_and_a_printed_turn_reads_as_cards():
    state = play(HURRICANE, hurricane("2C", "3C", table="2D KH"), "2C takes 2D")
    turn = parse_turn(turn_bytes(HURRICANE, state, [(0, HURRICANE.parse_move("2C takes 2D"))]))
    assert [(entry.seat, str(entry.move)) for entry in turn.history] == [(0, "2C takes 2D")]
    assert "hand=(3C,), table=(KH,)" in str(turn)


def test_changing_one_turn_s_moves_does_not_touch_the_next():
    parse_turn(opening(SIXTY_SIX)).legal_moves.clear()
    assert len(parse_turn(opening(SIXTY_SIX)).legal_moves) == 7


def test_the_generator_follows_the_seed_and_is_kept_for_the_turn():
    first, same, other = (parse_turn(opening(SIXTY_SIX, seed)) for seed in (1, 1, 2))
    assert first.rng.random() == same.rng.random() != other.rng.random()
    assert first.rng.random() != first.rng.random()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda turn: pickle.loads(pickle.dumps(turn))])
def test_a_turn_can_be_copied_or_sent_to_another_process(clone):
    turn = parse_turn(opening(SIXTY_SIX, seed=5))
    other = clone(turn)
    assert (type(other), other.view, other.legal_moves) == (type(turn), turn.view, turn.legal_moves)
    assert other.rng.random() == turn.rng.random()


def test_a_field_from_a_later_release_is_ignored():
    data = opening(SIXTY_SIX)
    assert parse_turn(data + b"\xf8\x07\x01").view == parse_turn(data).view
