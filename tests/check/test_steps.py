"""Bots that are each wrong in one way fail at that step, and at no other."""

import asyncio
import textwrap
from pathlib import Path

import pytest

from tests.harness import ROOT
from upcard_server.bots.process import system
from upcard_server.bots.resolve import resolve
from upcard_server.check.candidate import Candidate
from upcard_server.check.sequence import Check
from upcard_server.game_spec import GameSpec
from upcard_server.workers.events import BuildFailure, Done
from upcard_server.workers.jobs import CheckJob
from upcard_server.workers.local_pool import LocalPool

RAW = (ROOT / "tests/referee/raw_bot.py").read_text()


@pytest.fixture(scope="module")
def pool():
    with LocalPool(1) as pool:
        yield pool


@pytest.fixture
def check(pool, upcard):
    def run(typed, game="66", move=5000, reserve=0):
        pool.submit(
            CheckJob(resolve(typed, Path(upcard.folder)), (GameSpec.built_in(game),), move, reserve)
        )
        events = []
        while pool.busy:
            events += [item for _, item in pool.events(1)]
        assert events.pop() == Done()
        return {step.name: step for step in events if not isinstance(step, BuildFailure)}

    return run


@pytest.fixture
def raw(upcard):
    return lambda script: upcard.write("raw.py", RAW + textwrap.dedent(script))


def failed(steps):
    assert all(bool(step.fix) == (step.passed is False) for step in steps.values())
    return [name for name, step in steps.items() if step.passed is False]


def skipped(steps):
    return [name for name, step in steps.items() if step.passed is None]


@pytest.mark.parametrize(
    ("build", "words"),
    [("echo line 3: no such type; exit 1", "no such type"), ("no-such-cc", "not installed")],
)
def test_failed_build_is_explained_and_skips_the_rest(check, upcard, build, words):
    upcard.write("mine/bot.toml", f'run = "true"\nbuild = "{build}"')
    steps = check("mine")
    assert failed(steps) == ["build"]
    assert words in steps["build"].detail.replace(build, "")
    assert skipped(steps) == list(steps)[1:]


def test_bot_that_exits_at_once_fails_to_start(check):
    steps = check("mine=echo no module; exit 4")
    assert failed(steps) == ["start"]
    assert "status 4" in steps["start"].detail
    assert "no module" in steps["start"].detail
    assert skipped(steps) == list(steps)[2:]


def test_wrong_token_fails_the_hello(check, raw):
    steps = check(raw("Line(token='mine').play()"))
    assert failed(steps) == ["hello"]
    assert "UPCARD_TOKEN" in steps["hello"].detail


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("if turn.seat == 1: return '2C'", "illegal move"),
        ("raise ValueError('oops')", "oops"),
        ("time.sleep(600)", "no answer"),
    ],
)
def test_fault_in_ordinary_play_fails_the_game(check, upcard, body, words):
    steps = check(upcard.bot("mine", body), move=500)
    assert failed(steps) == ["66"]
    assert words in steps["66"].detail
    assert skipped(steps) == list(steps)[4:]


@pytest.mark.parametrize(
    ("game", "name", "condition"),
    [
        ("66", "closed stock", "turn.sixty_six.HasField('closing')"),
        (
            "66",
            "marriage that may stop",
            "any(m.sixty_six.stop and m.sixty_six.marriage for m in turn.legal_moves)",
        ),
        ("hurricane", "empty table", "not turn.hurricane.table"),
        ("hurricane", "huge list of captures", "len(turn.legal_moves) > 999"),
        ("hurricane", "decider", "turn.decider"),
    ],
)
def test_each_rare_position_is_really_shown(check, raw, game, name, condition):
    bot = raw(f"""
        line = Line()
        for turn in line.turns():
            # On the check's decks, this play meets none of these positions by itself.
            moves = [m for m in turn.legal_moves if not m.sixty_six.close]
            line.answer(turn, pb.Move() if {condition} else moves[-1 if turn.game == "66" else 0])
    """)
    steps = check(bot, game)
    assert failed(steps) == [f"{game}: {name}"]
    assert not skipped(steps)


def test_bot_that_needs_a_match_from_its_start_fails_the_restart(check, upcard):
    body = "if turn.deal == 1: seen.add(turn.match_id)\nassert turn.match_id in seen"
    steps = check(upcard.bot("mine", body, setup="seen = set()"))
    assert failed(steps) == ["66: restart"]
    assert skipped(steps) == ["66: closed stock", "66: marriage that may stop"]


FIRST_ONLY = """
    line = Line(tables={})
    for response in line.responses:
        if response.turns:
            line.answer(response.turns[0])
"""


def test_answering_only_the_first_turn_fails_batches(check, raw):
    steps = check(raw(FIRST_ONLY.format(8)), move=500)
    assert failed(steps) == ["batches"]
    assert "answered 1 of 8" in steps["batches"].detail


def test_one_table_passes_with_a_note_on_speed(check, raw):
    steps = check(raw(FIRST_ONLY.format(1)))
    assert all(step.passed for step in steps.values())
    assert "faster" in steps["batches"].detail


def test_holding_answers_past_the_clock_fails_batches(check, raw):
    bot = raw("""
        line = Line(tables=256)
        for response in line.responses:
            time.sleep(0.01 * len(response.turns))
            for turn in response.turns:
                line.answer(turn)
    """)
    assert failed(check(bot, move=500)) == ["batches"]


@pytest.mark.slow
def test_quick_answers_behind_a_held_gil_pass_batches_and_the_clock(check, upcard):
    # Only the batch gets as far as these ids.
    body = """
        if turn.deal == 1 and len(turn.history) < 2 and turn.match_id in (40, 42):
            print(file=open("held", "a"))
            ctypes.PyDLL(None).usleep(600_000)
    """
    steps = check(upcard.bot("mine", body, setup="import ctypes"), move=400, reserve=500)
    assert (upcard.folder / "held").read_text() == "\n\n"
    assert all(step.passed for step in steps.values())
    # No move's time is known in a batch, so the quick answer is not reported as a slow one.
    assert float(steps["clock"].detail.split()[4]) < 0.4


@pytest.mark.parametrize(
    "strictness",
    [
        "assert not any(UnknownFieldSet(turn.sixty_six) for turn in response.turns)",
        "[pb.Verdict.Name(result.verdict) for result in response.match_results]",
    ],
)
def test_refusing_what_is_new_fails_unknown_fields(check, raw, strictness):
    bot = raw(f"""
        from google.protobuf.unknown_fields import UnknownFieldSet
        line = Line()
        for response in line.responses:
            {strictness}
            for turn in response.turns:
                line.answer(turn)
    """)
    assert failed(check(bot)) == ["unknown fields"]


@pytest.mark.parametrize(("end", "words"), [("os._exit(3)", "status 3"), ("hang()", "running")])
def test_bad_ending_fails_the_clean_exit(check, raw, end, words):
    steps = check(raw(f"Line().play()\n{end}"))
    assert failed(steps) == ["clean exit"]
    assert words in steps["clean exit"].detail


EXPECTS_A_PORT = "int(os.environ['UPCARD_ADDRESS'].split(':')[1])\nLine().play()"


def test_expecting_a_port_fails_the_unix_socket(check, raw):
    assert failed(check(raw(EXPECTS_A_PORT))) == ["unix socket"]


@pytest.mark.parametrize(
    ("sockets", "script", "passed", "words"),
    [
        (False, "Line().play()", None, ["cannot be tried", "a competition will", "unix:/PATH"]),
        (True, EXPECTS_A_PORT, None, ["ValueError", "a competition will", "unix:/PATH"]),
        (True, "Line().play()", True, ["connected"]),
    ],
    ids=["none", "refused", "used"],
)
def test_with_no_sandbox_the_unix_socket_warns_and_never_fails(
    upcard, raw, monkeypatch, sockets, script, passed, words
):
    monkeypatch.setattr(system, "CAN_HOST", False)
    monkeypatch.setattr(system, "UNIX_SOCKETS", sockets)
    candidate, emitted = Candidate(resolve(raw(script), upcard.folder), 5000, 0), []

    async def run():
        try:
            await Check(candidate, [GameSpec.built_in("66")], emitted.append).run(None)
        finally:
            await candidate.close()

    asyncio.run(run())
    steps = {step.name: step for step in emitted}
    assert failed(steps) == []
    socket = steps.pop("unix socket")
    assert socket.passed is passed
    assert [word for word in words if word not in socket.detail] == []
    assert skipped(steps) == []


@pytest.mark.slow
def test_pace_that_would_drain_the_reserve_fails_the_clock(check, upcard):
    # Each match of the check is cut short before its reserve is gone.
    bot = upcard.bot("mine", "time.sleep(0.2)", run="upcard.run(choose, tables=1)")
    steps = check(bot, "hurricane", move=1, reserve=8000)
    assert failed(steps) == ["clock"]
    assert "cut short" in steps["hurricane"].detail
    assert "the reserve lasts" in steps["clock"].detail


@pytest.mark.parametrize(("given", "failures"), [("turns", []), ("turns[:1]", ["batches"])])
def test_a_batch_bot_must_answer_a_list_of_any_length(check, upcard, given, failures):
    run = f"upcard.run(choose_batch=lambda turns: map(choose, {given}))"
    steps = check(upcard.bot("ada", "turn.note('why')", run=run))
    assert failed(steps) == failures
    assert ("turns: choose_batch works for each" if failures else "on a shared clock") in steps[
        "batches"
    ].detail
