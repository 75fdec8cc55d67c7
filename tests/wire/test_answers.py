"""A bot's answer is read as a move, or refused as malformed with a short reason."""

from contextlib import suppress
from random import Random

import pytest

from tests.games.positions import HURRICANE, SIXTY_SIX
from upcard import Card, MalformedMove
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard.wire.codec import fixed32
from upcard.wire.games import ANSWERS, MOVE_BYTES, read_answer


def move(**fields):
    return pb.Move(**fields).SerializeToString()


@pytest.mark.parametrize(
    ("game", "text"),
    [(SIXTY_SIX, "KH marriage stop"), (SIXTY_SIX, "close"), (HURRICANE, "6H takes 3D 3S")],
)
def test_a_move_may_come_typed_or_as_text(game, text):
    expected = game.parse_move(text)
    for answer in (expected, text, text.lower(), text.ljust(200)):
        assert read_answer(game, MOVE_BYTES[answer]) == expected
        assert ANSWERS[game.name][MOVE_BYTES[answer]] == expected


def test_typed_captures_may_come_in_any_order_and_repeats_are_left_to_the_rules():
    data = move(hurricane={"card": Card("6H"), "takes": [Card("3S"), Card("3D"), Card("3S")]})
    assert str(read_answer(HURRICANE, data)) == "6H takes 3D 3S 3S"


MALFORMED = {
    "no bytes": (SIXTY_SIX, b"", "empty"),
    "no text": (HURRICANE, move(notation=""), "empty"),
    "no fields": (SIXTY_SIX, move(sixty_six={}), "empty"),
    "no card": (HURRICANE, move(hurricane={}), "not a card"),
    "hurricane in 66": (SIXTY_SIX, move(hurricane={"card": 1}), "not of this game"),
    "66 in hurricane": (HURRICANE, move(sixty_six={"card": 1}), "not of this game"),
    "unknown card": (SIXTY_SIX, move(sixty_six={"card": 53}), "53 is not a card"),
    "unknown capture": (HURRICANE, move(hurricane={"card": 1, "takes": [-1]}), "-1 is not a card"),
    "unknown card in text": (SIXTY_SIX, move(notation="XX"), "not a card"),
    "two moves in one": (SIXTY_SIX, move(sixty_six={"card": 1, "close": True}), "AC close"),
    "long text": (SIXTY_SIX, move(notation="AH".ljust(201)), "at most 200"),
    "long text from the SDK": (SIXTY_SIX, MOVE_BYTES["\U0001f0a1" * 5000], "at most 200"),
    "long capture": (HURRICANE, move(hurricane={"card": 1, "takes": [1] * 100}), "at most 200"),
    "huge capture": (HURRICANE, move(hurricane={"card": 1, "takes": [1] * 900_000}), "at most"),
    "padding": (SIXTY_SIX, move(notation="AH") + b"\x78\x01" * 5000, "at most"),
    "not protobuf": (SIXTY_SIX, b"\xff\xff", "not a valid"),
    "not UTF-8": (SIXTY_SIX, b"\x1a\x01\xff", "not a valid"),
    "half a character": (SIXTY_SIX, MOVE_BYTES["\ud800"], "not a card"),
    "a forgotten return": (HURRICANE, MOVE_BYTES[str(None)], "must return"),
    "terminal codes": (SIXTY_SIX, move(notation="\x1b[2J"), "not a card"),
}


@pytest.mark.parametrize(("game", "data", "reason"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_answer_gets_a_short_printable_reason(game, data, reason):
    with pytest.raises(MalformedMove, match=reason) as caught:
        read_answer(game, data)
    assert len(str(caught.value)) < 200
    assert str(caught.value).isprintable()


def test_a_field_from_a_later_release_is_ignored():
    assert str(read_answer(SIXTY_SIX, move(notation="AH") + b"\x78\x01")) == "AH"


@pytest.mark.parametrize(("game", "text"), [(SIXTY_SIX, "KH marriage"), (HURRICANE, "6H takes 6C")])
def test_damaged_bytes_are_a_move_or_malformed_and_nothing_else(game, text):
    rng = Random(1)
    for _ in range(3000):
        data = bytearray(MOVE_BYTES[rng.choice([text, game.parse_move(text)])])
        data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(MalformedMove):
            read = read_answer(game, bytes(data))
            assert game.parse_move(str(read)) == read


@pytest.mark.parametrize("text", ["AH", "x" * 200])
def test_answers_written_by_hand_join_into_one_request(text):
    ids = [1, (1 << 32) - 1]
    data = b"".join(raw_messages.answer(MOVE_BYTES[text]) + fixed32(turn_id) for turn_id in ids)
    answers = [pb.Answer(turn_id=turn_id, move=pb.Move(notation=text)) for turn_id in ids]
    assert pb.PlayRequest.FromString(data) == pb.PlayRequest(answers=answers)
    assert raw_messages.PlayRequest.FromString(data).answers[1].move == MOVE_BYTES[text]
