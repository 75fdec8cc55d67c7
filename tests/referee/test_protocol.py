"""Illegal moves and broken conversations, by hand and by seeded fuzzing."""

import random

import pytest

from upcard.v1 import referee_pb2 as pb
from upcard_server.records import unpack_deals
from upcard_server.referee.faults import Fault
from upcard_server.referee.stream import parse_request
from upcard_server.text import printable


def test_an_illegal_move_of_66_is_named_with_its_rule(rig):
    bot = rig.sdk("""
        view, kind = turn.view, turn.match_id % 3
        legal = [str(move) for move in turn.legal_moves]
        cheats = [
            view.unseen,
            [card for card in view.hand if view.lead and str(card) not in legal],
            [f"{c} marriage" for c in view.hand if not view.lead and str(c)[0] in "KQ"],
        ][kind]
        for cheat in map(str, cheats):
            if cheat not in legal:
                print(turn.match_id, cheat)
                return cheat
    """)
    played = rig.play(bot, matches=12)
    cheats = dict(line.split(" ", 1) for line in played.logs[0].splitlines())
    assert {str(number) for number in played.forfeits} == set(cheats)
    rules = [set(), set(), set()]
    for number, forfeit in played.forfeits.items():
        move, rule = forfeit.detail.split(": ", 1)
        assert (forfeit.seat, forfeit.reason, move) == (0, "illegal", cheats[str(number)])
        rules[number % 3].add(rule)
    for found, word in zip(rules, ["not in the hand", "follow", "marriage"], strict=True):
        assert any(word in rule for rule in found), found


def test_a_double_capture_an_empty_move_and_the_other_games_move_are_illegal(rig):
    bot = rig.raw("""
        line = Line()
        for turn in line.turns():
            view, move = turn.hurricane, None
            if turn.match_id == 1 and view.table:
                move = pb.Move(hurricane={"card": view.hand[0], "takes": [view.table[0]] * 2})
            elif turn.match_id == 2:
                move = pb.Move()
            elif turn.match_id == 3:
                move = pb.Move(sixty_six={"card": view.hand[0]})
            line.answer(turn, move)
    """)
    played = rig.play(bot, game="hurricane", matches=4)
    rules = {1: "cannot be captured twice", 2: "empty", 3: "not of this game"}
    assert set(played.forfeits) == set(rules)
    for number, forfeit in played.forfeits.items():
        assert forfeit.reason == "illegal"
        assert rules[number] in forfeit.detail


@pytest.mark.parametrize(
    ("offence", "words"),
    [
        ("line.answer(turn); line.answer(turn)", "answered already"),
        ("line.answer(first)", "answered already"),
        ("line.answer(pb.Turn(id=10**6), pb.Move())", "never sent"),
        ("line.send(hello=pb.Hello(token=TOKEN))", "second hello"),
        ("line.answer(turn, pb.Move(notation='x' * 10**7))", "the limit is 1,000,000"),
    ],
)
def test_a_broken_conversation_costs_one_match(rig, offence, words):
    bot = rig.raw(f"""
        line, first = Line(), None
        for count, turn in enumerate(line.turns()):
            first = first or turn
            if count == 9 and first_time():
                {offence}
            else:
                line.answer(turn)
    """)
    assert words in rig.play(bot, matches=4).only_forfeit("protocol").detail


def test_skipping_the_hello_is_a_protocol_fault(rig):
    bot = rig.raw("line = Line(None); line.answer(pb.Turn(id=1), pb.Move()); line.play()")
    assert "hello" in rig.play(bot).only_forfeit("protocol").detail


def test_a_wrong_or_used_token_is_refused_and_disturbs_nobody(rig):
    bot = rig.raw("""
        def knock(token):
            print(Line(token).responses.code().name)

        knock("wrong")
        line = Line()
        for turn in line.turns():
            if first_time():
                knock(TOKEN)
                knock("wr\\u00f6ng")
            line.answer(turn)
    """)
    played = rig.play(bot, matches=4)
    assert not played.forfeits
    assert played.logs[0].split() == ["UNAUTHENTICATED"] * 3


@pytest.mark.parametrize("game", ["66", "hurricane"])
def test_damaged_notation_is_played_or_is_illegal(rig, game):
    bot = rig.sdk(r"""
        rng = turn.rng
        text = list(str(rng.choice(turn.legal_moves)))
        scraps = [" ", "\t", "\0", "\x1b[2J", "\u202e", "\ud800", "\u017f", "\u212a", "10", "K",
                  "h", " takes ", " marriage", " stop", "close", " 7H", "", " AS" * 90]
        for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 6])):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randrange(2)] = [rng.choice(scraps)]
        return rng.choice([str, str.lower])("".join(text))
    """)
    played = rig.play(bot, game=game, matches=600, tables=64)
    assert {forfeit[:2] for forfeit in played.forfeits.values()} == {(0, "illegal")}
    details = {forfeit.detail for forfeit in played.forfeits.values()}
    assert len(details) > 100
    assert all(detail == printable(detail) and len(detail) < 1500 for detail in details)
    assert sum(unpack_deals(r.deals)[0].seats.count(0) for r in played.records) > 300


def test_a_damaged_stream_costs_its_sender_and_nobody_else(rig):
    bot = rig.raw("""
        import random

        line = Line()
        for turn in line.turns():
            rng = random.Random(turn.seed)
            answer = pb.Answer(turn_id=turn.id, move=turn.legal_moves[0])
            data = bytearray(pb.PlayRequest(answers=[answer]).SerializeToString())
            if rng.random() < 0.2:
                at = rng.randrange(len(data))
                data[at : at + rng.choice([0, 1, 1, 1, 99])] = rng.randbytes(rng.choice([1, 1, 3]))
            line.requests.put(bytes(data))
    """)
    played = rig.play(bot, matches=16, tables=4, move=300)
    assert {forfeit.seat for forfeit in played.forfeits.values()} == {0}
    assert {"illegal", "protocol"} <= {forfeit.reason for forfeit in played.forfeits.values()}


def test_any_bytes_are_a_request_or_a_protocol_fault():
    rng, outcomes = random.Random(1), set()
    answers = [pb.Answer(turn_id=7, move=pb.Move(notation="AH")), pb.Answer(error="né")]
    whole = pb.PlayRequest(hello=pb.Hello(token="é"), answers=answers).SerializeToString()
    for _ in range(20_000):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(whole))
            data[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
        try:
            request = parse_request(bytes(data))
        except Fault as fault:
            outcomes.add(fault.reason)
        else:
            texts = [request.hello.token, *(answer.error for answer in request.answers)]
            outcomes.update(type(text) for text in texts)
    assert outcomes == {"protocol", str}
