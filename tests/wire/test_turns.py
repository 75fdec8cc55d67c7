"""Turns are written byte by byte for speed, so they are checked against the generated classes."""

from enum import IntEnum
from random import Random
from typing import get_args, get_origin, get_type_hints

import pytest

from tests.games.positions import (
    HURRICANE,
    SIXTY_SIX,
    hurricane,
    play,
    random_deal,
    shuffled,
    sixty_six,
    turn_bytes,
)
from upcard import Card, HurricaneMove, HurricaneView, SixtySixMove, SixtySixView
from upcard.games import GAMES
from upcard.games.cards import write_cards
from upcard.games.match import Scoresheet
from upcard.turn import parse_turn
from upcard.v1 import card_pb2, hurricane_pb2, sixty_six_pb2
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard.wire.turns import TurnWriter

MESSAGES = {
    SixtySixView: sixty_six_pb2.SixtySixView,
    SixtySixMove: sixty_six_pb2.SixtySixMove,
    HurricaneView: hurricane_pb2.HurricaneView,
    HurricaneMove: hurricane_pb2.HurricaneMove,
}


def assert_same_shape(kind, descriptor):
    assert kind.__name__ == descriptor.name
    assert list(kind._fields) == [field.name for field in descriptor.fields]
    for hint, field in zip(get_type_hints(kind).values(), descriptor.fields, strict=True):
        assert (get_origin(hint) is tuple) == (field.default_value == [])
        inner = (get_args(hint) or [hint])[0]
        if hasattr(inner, "_fields"):
            assert_same_shape(inner, field.message_type)
        elif inner is Card:
            assert field.enum_type.name == "Card"
        elif issubclass(inner, IntEnum):
            unset, *rest = field.enum_type.values
            prefix = unset.name.removesuffix("UNSPECIFIED")
            assert {v.name: v.number for v in rest} == {prefix + m.name: m.value for m in inner}
        else:
            assert field.type == {bool: field.TYPE_BOOL, int: field.TYPE_UINT32}[inner]
            assert field.has_presence == (hint is not inner)


@pytest.mark.parametrize("kind", MESSAGES)
def test_the_tuples_have_exactly_the_fields_and_enums_of_the_protocol(kind):
    assert_same_shape(kind, MESSAGES[kind].DESCRIPTOR)


def test_cards_have_the_numbers_of_the_protocol():
    names = [f"CARD_{card.rank.name}_OF_{card.suit.name}" for card in map(Card, range(1, 53))]
    assert card_pb2.Card.items() == [
        (name, n) for n, name in enumerate(["CARD_UNSPECIFIED", *names])
    ]


def as_dict(value):
    fields = value._asdict().items()
    return {name: as_dict(part) if hasattr(part, "_fields") else part for name, part in fields}


def typed(value):
    """A view or a move as a keyword argument of `Turn` or `Move`."""
    field = "sixty_six" if isinstance(value, SixtySixView | SixtySixMove) else "hurricane"
    return {field: MESSAGES[type(value)](**as_dict(value))}


def played(history):
    return [pb.PlayedMove(seat=seat, move=pb.Move(**typed(move))) for seat, move in history]


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_every_turn_is_the_message_that_protobuf_would_build_and_reads_back(game):
    rng = Random(1)
    for _ in range(40):
        sheet = Scoresheet(game, rng.randrange(2))
        sheet.score, sheet.deals = (rng.randrange(20), rng.randrange(20)), rng.randrange(40)
        sheet.decider, match_id = rng.random() < 0.5, rng.randrange(1 << 32)
        writer = TurnWriter(sheet, match_id, move_time_ms=250)
        for state, history in random_deal(game, shuffled(game, rng), sheet.dealer, rng):
            if history:
                writer.played(*history[-1])
            if state.outcome:
                break
            seat, moves, view = state.to_move, state.legal_moves(), state.view(state.to_move)
            seed, reserve = rng.randrange(1 << 32), rng.choice([0, 127, 128, 3_600_000])
            data = writer.turn(state, moves, reserve, seed.to_bytes(4, "little"))
            assert pb.Turn.FromString(data) == pb.Turn(
                match_id=match_id,
                game=game.name,
                seat=seat,
                deal=sheet.deals + 1,
                dealer=sheet.dealer,
                score=sheet.score[seat],
                opponent_score=sheet.score[1 - seat],
                decider=sheet.decider,
                move_time_ms=250,
                reserve_ms=reserve,
                seed=seed,
                history=played(history),
                legal_moves=[pb.Move(**typed(move)) for move in moves],
                **typed(view),
            )
            turn = parse_turn(data)
            # As text, since a card and a bare number compare equal.
            assert repr((turn.view, turn.legal_moves)) == repr((view, moves))
            assert turn.history == history
        assert pb.DealResult.FromString(writer.result(1, (2, 5))) == pb.DealResult(
            match_id=match_id,
            deal=sheet.deals + 1,
            seat=1,
            points=5,
            opponent_points=2,
            history=played(history),
        )


def test_a_closing_or_a_capture_by_seat_0_is_not_mistaken_for_none():
    closed = play(SIXTY_SIX, sixty_six("AS", "9S", "JS JH"), "close")
    assert parse_turn(turn_bytes(SIXTY_SIX, closed)).view.closing == (0, 0, 0)
    captured = play(HURRICANE, hurricane("2C", "3C", "2D"), "2C takes 2D")
    assert parse_turn(turn_bytes(HURRICANE, captured)).view.last_capturer == 0


def test_a_turn_with_thousands_of_captures_fits_in_a_message():
    state = hurricane("KC KD KH KS QC QD", "QH QS", table=write_cards(HURRICANE.cards[:32]))
    data = turn_bytes(HURRICANE, state)
    assert 100_000 < len(data) < raw_messages.MAX_MESSAGE_BYTES
    assert parse_turn(data).legal_moves == state.legal_moves()
