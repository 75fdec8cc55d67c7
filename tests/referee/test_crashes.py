"""A bot that does not start, dies or hangs loses the matches at fault, and no others."""

import pytest

from tests.referee.rig import match_of


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("no-such-program", ["status 127", "not found"]),
        ("python -c 'import no_such_module'", ["status 1 ", "ModuleNotFoundError"]),
    ],
)
def test_a_bot_that_cannot_start_is_tried_once_for_all_its_matches(rig, command, words):
    played = rig.play(rig.sdk(), rig.command(f"echo >> tries; {command}", "broken"), matches=20)
    assert len(played.forfeits) == 20
    for forfeit in played.forfeits.values():
        assert (forfeit.seat, forfeit.reason) == (1, "no_start")
        assert all(word in forfeit.detail for word in words), forfeit.detail
    assert (rig.folder / "tries").read_text() == "\n"


@pytest.mark.slow
def test_never_connecting_costs_one_wait_and_a_slow_start_is_not_on_the_clock(rig):
    absent = rig.command("echo >> tries; echo still loading >&2; sleep 600", "absent")
    slow = rig.sdk(setup="time.sleep(3)")
    # At once, since the start-up limit is long: one sitting in a second worker.
    with rig.beside() as second:
        second.start(rig.sdk(name="present"), absent, matches=20)
        assert not rig.play(slow, matches=2, move=200).forfeits
        played = second.finish()
    assert len(played.forfeits) == 20
    assert {forfeit[:3] for forfeit in played.forfeits.values()} == {
        (1, "no_start", "no hello within 10 s\nstill loading")
    }
    assert (rig.folder / "tries").read_text() == "\n"


@pytest.mark.parametrize(
    ("fault", "reason", "words"),
    [
        ("1 / 0", "crash", ["ZeroDivisionError", "Traceback", "in choose"]),
        ("os.kill(os.getpid(), 9)", "crash", ["killed by SIGKILL"]),
        ("time.sleep(600)", "timeout", ["0.3 s for the move"]),
    ],
)
def test_a_fault_on_one_position_in_mid_batch_costs_that_match(rig, fault, reason, words):
    bot = rig.sdk(f"if turn.match_id == 11 and len(turn.history) > 3: {fault}")
    played = rig.play(bot, matches=16, move=300 if reason == "timeout" else 20_000)
    forfeit = played.only_forfeit(reason)
    assert list(played.forfeits) == [match_of(forfeit)] == [11]
    assert all(word in forfeit.detail for word in words), forfeit.detail


def test_a_crash_changes_no_other_match(rig):
    calm = rig.play(rig.sdk(), matches=8)
    rough = rig.play(rig.sdk("if turn.match_id == 5: os._exit(3)"), matches=8)
    assert "status 3" in rough.only_forfeit("crash").detail
    pairs = zip(calm.records, rough.records, strict=True)
    assert [one.number for one, two in pairs if one.deals != two.deals] == [5]


def test_an_exception_names_its_turn_even_if_it_never_comes_back(rig):
    bot = rig.sdk("""
        if turn.match_id == 6 and not os.path.exists("raised"):
            open("raised", "w").close()
            raise ValueError("just once")
    """)
    assert match_of(rig.play(bot, matches=8).only_forfeit("crash")) == 6


@pytest.mark.parametrize(
    "ending", ["os._exit(0)", "line.requests.put(None); hang()", "line.responses.cancel(); hang()"]
)
def test_a_crash_that_does_not_come_back_costs_the_oldest_open_turn(rig, ending):
    bot = rig.raw(f"""
        line = Line()
        for turn in line.turns():
            if first_time():
                print("oldest", turn.match_id)
                {ending}
            line.answer(turn)
    """)
    forfeit = rig.play(bot, matches=8).only_forfeit("crash")
    assert f"oldest {match_of(forfeit)}" in forfeit.log


def test_a_stream_that_breaks_behind_a_backlog_is_a_crash_and_not_a_timeout(rig):
    bot = rig.raw("""
        line = Line()
        for turn in line.turns():
            line.answer(turn)
            if first_time():
                while not os.path.exists("thinking"):
                    time.sleep(0.01)
                for _ in range(100):
                    line.send()
                time.sleep(0.2)
                line.responses.cancel()
                time.sleep(0.2)
                open("broken", "w").close()
                hang()
    """)
    other = rig.sdk(
        name="other",
        body="""
            if os.path.exists("been-here") or len(turn.history) > 1:
                open("thinking", "w").close()
                while not os.path.exists("broken"):
                    time.sleep(0.01)
        """,
    )
    rig.play(bot, other, move=5000).only_forfeit("crash")


def test_three_faults_in_a_row_end_the_sitting(rig):
    played = rig.play(rig.sdk("os._exit(1)", setup="print('born')"), matches=50)
    assert [forfeit.reason for forfeit in played.forfeits.values()] == ["crash"] * 50
    assert played.logs[0].count("born") == 4  # The batch, and three turns on their own.


def test_a_bot_that_cannot_be_restarted_forfeits_the_rest(rig):
    bot = rig.raw("""
        assert first_time(), "no second life"
        next(Line().turns())
        os._exit(1)
    """)
    played = rig.play(bot, matches=6)
    assert len(played.forfeits) == 6
    assert all("no second life" in forfeit.detail for forfeit in played.forfeits.values())
