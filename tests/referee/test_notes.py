"""Whatever a bot writes as a note, it is cut to size, kept as text, and costs no match."""

import pytest

from tests.referee.test_shared_clock import batch_bot
from upcard import play
from upcard.outbox import Outbox
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard.wire.answers import noted_request
from upcard_server.records import unpack_deals, unpack_notes
from upcard_server.referee.faults import Fault
from upcard_server.referee.notes import MATCH_BYTES
from upcard_server.referee.stream import parse_request


def notes_of(record, seat=0):
    return unpack_notes(record.notes[seat]) if record.notes[seat] else {}


def test_each_note_of_a_batch_lands_on_its_own_move(rig):
    body = "[(t.note(t.match_id), t.note(m)) for t, m in zip(turns, moves)]"
    for record in rig.play(batch_bot(rig, body), matches=5).records:
        assert notes_of(record) == {
            (deal, number): f"{record.number}\n{move}"
            for deal, played in enumerate(unpack_deals(record.deals), 1)
            for number, (seat, move) in enumerate(zip(played.seats, played.moves, strict=True), 1)
            if seat == 0
        }
        assert record.notes[1] == b""


def test_a_flood_of_any_bytes_is_cut_and_never_reaches_the_opponent(rig):
    flood = rig.raw(r"""
        from upcard.wire.answers import noted_request
        from upcard.wire.games import read_move
        line = Line()
        for turn in line.turns():
            note = b"secret\xff\0" + b"\xf0\x9f\x82\xa1" * 2000
            line.requests.put(noted_request(read_move(turn.legal_moves[0]), turn.id, note))
    """)
    spy = """
        line = Line()
        for response in line.responses:
            assert b"secret" not in response.SerializeToString()
            for turn in response.turns:
                line.answer(turn)
    """
    played = rig.play(flood, rig.raw(spy, "spy"), game="hurricane", matches=3, notes=70_000)
    assert not played.forfeits
    dropped, *kept = sorted(([*notes_of(r).values()] for r in played.records), key=len)
    assert dropped == [
        "[upcard: no more notes, since a sitting keeps at most 70,000 bytes of them]"
    ]
    for *notes, last in kept:
        assert set(notes) == {"secret\ufffd\0" + "🂡" * 246 + "…"}
        assert MATCH_BYTES - 1000 < len("".join(notes).encode()) <= MATCH_BYTES
        assert "a match keeps at most 32,000 bytes" in last


def test_notes_do_not_count_towards_the_size_of_a_request():
    data = b"".join(noted_request("9H", n, b"x" * n * 10) for n in range(1, 1025))
    answers = parse_request(data).answers
    assert [answer.turn_id for answer in answers] == [*range(1, 1025)]
    assert [len(answer.note) for answer in answers] == [min(n * 10, 1000) for n in range(1, 1025)]
    long_error = pb.PlayRequest(answers=[pb.Answer(error="x" * 10**6)]).SerializeToString()
    for oversized in data + data, data[:-1], data + b"\x12", long_error, b"\x12\0" * 10**6:
        with pytest.raises(Fault, match="the limit is 1,000,000"):
            parse_request(oversized)


def test_a_sitting_that_stores_nothing_keeps_no_note(rig):
    [record] = rig.play(rig.sdk("turn.note('secret')"), notes=0).records
    assert record.notes == (b"", b"")


def test_the_longest_answers_to_a_batch_fit_in_the_messages():
    outbox = Outbox()
    outbox.extend(noted_request("🂡" * 5000, n, b"x" * 1000) for n in range(1, 1025))
    outbox.flush()
    messages, answered = iter(outbox), []
    while len(answered) < 1024:
        data = next(messages)
        assert len(data) <= raw_messages.MAX_MESSAGE_BYTES
        answered += [a.turn_id for a in raw_messages.PlayRequest.FromString(data).answers]
    assert answered == [*range(1, 1025)]


@pytest.mark.parametrize("text", ["\ud800\0", "é" * 10**6, 0.25, None], ids=range(4))
def test_a_note_changes_nothing_in_a_match_without_a_referee(text):
    def quiet(turn):
        return turn.rng.choice(turn.legal_moves)

    def noting(turn):
        turn.note(text)
        turn.note(text)
        return quiet(turn)

    assert play(noting, quiet, seed=1) == play(quiet, quiet, seed=1)
