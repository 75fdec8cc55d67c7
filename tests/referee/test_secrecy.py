"""What reaches a bot, and what must not."""

import base64
import json

from tests.referee.rig import SECRET
from upcard.v1 import referee_pb2 as pb
from upcard_server.records import unpack_deals

RECORDER = """
    line = Line()
    with open("received", "ab") as received:
        for response in line.responses:
            received.write(response.SerializeToString())
            received.flush()
            for turn in response.turns:
                line.answer(turn)
"""


def test_the_opponent_hears_the_reason_for_a_forfeit_but_not_its_detail(rig):
    offender = rig.sdk(
        """
            if turn.match_id == 1: return "my private hand"
            if turn.match_id == 2: raise ValueError("my private hand")
        """,
        run="upcard.run(choose, on_match_end=print)",
    )
    played = rig.play(offender, rig.raw(RECORDER, "other"), matches=3)
    assert all("private" in played.forfeits[number].detail for number in (1, 2))
    received = (rig.folder / "received").read_bytes()
    results = pb.PlayResponse.FromString(received).match_results
    told = {result.match_id: (result.forfeit, result.detail) for result in results}
    assert told == {1: (pb.FAULT_ILLEGAL, ""), 2: (pb.FAULT_CRASH, ""), 3: (0, "")}
    assert b"private" not in received


def test_no_message_holds_the_secret_and_mirrored_matches_share_seeds_by_seat(rig):
    body = "print(turn.match_id, turn.deal, len(turn.history), turn.rng.random())"
    one, two = rig.sdk(body, "one"), rig.sdk(body, "two")
    there, back = rig.play(one, two, matches=2), rig.play(two, one, matches=2)
    assert there.logs == back.logs
    draws = [line.split()[-1] for log in there.logs for line in log.splitlines()]
    assert len(set(draws)) == len(draws) > 50

    assert not rig.play(rig.raw(RECORDER), matches=4).forfeits
    received = (rig.folder / "received").read_bytes()
    assert len(received) > 10_000
    assert not any(SECRET[at : at + 5] in received for at in range(len(SECRET) - 4))
    assert SECRET.hex().encode() not in received


def test_a_process_sees_no_deck_twice_and_finds_no_secret_around_it(upcard):
    body = """
        if len(turn.history) < 2 and (turn.match_id, turn.deal) not in seen:
            seen[turn.match_id, turn.deal] = str(turn.view.hand + turn.view.table)
    """
    run = """
        upcard.run(choose)
        with open(f"{os.getpid()}.json", "w") as file:
            json.dump([list(seen.values()), [*sys.orig_argv, *os.environ.values()]], file)
    """
    bots = [upcard.bot(name, body, "import json; seen = {}", run) for name in ("one", "two")]
    seed = "a-seed-to-look-for"
    options = ["--game", "hurricane", "--matches", "20", "--jobs", "1", "--seed", seed]
    upcard.fresh.run("league", *bots, *options, env={"UPCARD_SEED": seed})
    [league] = upcard.rows("leagues")
    hidden = [seed, league["secret"], base64.b64encode(bytes.fromhex(league["secret"])).decode()]
    memories = [json.loads(path.read_text()) for path in upcard.folder.glob("*.json")]
    assert len(memories) == 4
    for openings, surroundings in memories:
        assert len(set(openings)) == len(openings) > 10
        assert not any(word in text for word in hidden for text in surroundings)


def test_no_deck_comes_up_twice_in_a_sitting(rig):
    played = rig.play(rig.sdk(), matches=50)
    decks = [deal.deck for record in played.records for deal in unpack_deals(record.deals)]
    assert len(set(decks)) == len(decks) > 100
