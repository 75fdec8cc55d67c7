"""A sandboxed bot that takes too much harms only itself."""

import asyncio
import os
import re
from dataclasses import replace

import pytest

from tests.harness import require
from upcard_server.bots.blame import BuildFailed
from upcard_server.bots.prepare import prepare
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import sandboxed
from upcard_server.errors import RefereeError
from upcard_server.game_spec import GameSpec
from upcard_server.limits import Limits
from upcard_server.records import Reason
from upcard_server.referee.sitting import Sitting
from upcard_server.referee.terms import Terms

LIMITS = Limits(memory_mb=100, processes=64, scratch_mb=8)

SPAWN = """
import subprocess
children = []

def spawn(most, *words):
    try:
        while len(children) < most:
            children.append(subprocess.Popen(words, start_new_session=True))
    except BlockingIOError:
        # Room for gRPC, which aborts if it cannot start a thread.
        for child in children[:30]:
            child.kill()
            child.wait()
    print("children", len(children))
"""


@pytest.fixture(autouse=True, scope="module")
def bubblewrap():
    require("bwrap")


def confined(upcard, name, limits=LIMITS):
    return sandboxed(resolve(name, upcard.folder), limits)


def play(upcard, *names, limits=LIMITS, move_time_ms=20_000):
    """The one match's forfeit, if any, and each bot's log."""
    records = []

    async def sit():
        bots = [confined(upcard, name, limits) for name in names]
        for bot in bots:
            await prepare(bot)
        terms = Terms(
            game=GameSpec.built_in("66"), secret=b"secret", move_time_ms=move_time_ms, reserve_ms=0
        )
        sitting = Sitting(terms, bots, [(1, 1)], None, records.append)
        await sitting.play()
        return [player.log.text() for player in sitting.players]

    logs = asyncio.run(sit())
    (record,) = records
    return record.forfeit, logs


def build(upcard, command):
    upcard.write("made/bot.toml", f"run = 'true'\nbuild = '{command}'")
    bot = confined(upcard, "made")
    asyncio.run(prepare(bot))
    return bot.directory


def test_each_bot_has_its_own_allowance_of_processes(upcard):
    bot = upcard.bot("forker", setup=f"{SPAWN}\nspawn(200, 'sleep', '100')")
    forfeit, logs = play(upcard, bot, bot)
    assert forfeit is None
    counts = [int(re.search(r"children (\d+)", log)[1]) for log in logs]
    assert all(LIMITS.processes / 2 < count < LIMITS.processes for count in counts), counts


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("kept = b'x' * 150_000_000; time.sleep(10)", r"used 1\d\d MB of memory"),
        ("kept = bytearray(10**11)", "asked for more memory"),
        ("os.fork(); os.fork(); kept = b'x' * 40_000_000; time.sleep(10)", r"used \d+ MB"),
        (
            "import mmap; kept = mmap.mmap(-1, 150_000_000)\n"
            "for _ in range(150): kept.write(b'x' * 10**6)\n"
            "time.sleep(10)",
            r"used \d+ MB",
        ),
        ("for n in range(12): open(f'/tmp/{n}', 'w').write('x' * 10**7)\ntime.sleep(10)", "used"),
    ],
    ids=["heap", "huge", "children", "shared", "scratch"],
)
def test_too_much_memory_is_a_forfeit_with_the_figure(upcard, body, words):
    limits = Limits(memory_mb=100, scratch_mb=200)
    forfeit, _ = play(upcard, upcard.bot("hog", body), "random", limits=limits)
    assert (forfeit.seat, forfeit.reason) == (0, Reason.MEMORY)
    assert re.search(words, forfeit.detail)
    assert "the limit is 100 MB" in forfeit.detail


def test_memory_that_processes_share_counts_once(upcard):
    setup = "kept = b'x' * 40_000_000\nfor _ in range(4): os.fork() or time.sleep(100)"
    assert play(upcard, upcard.bot("sharer", setup=setup), "random")[0] is None


def test_scratch_space_fills_up(upcard):
    bot = upcard.bot("writer", "open('/tmp/big', 'wb').write(bytes(9 << 20))")
    forfeit, _ = play(upcard, bot, "random")
    assert (forfeit.seat, forfeit.reason) == (0, Reason.CRASH)
    assert "No space left" in forfeit.detail


@pytest.mark.slow
def test_a_bot_that_spins_out_of_turn_is_paused(upcard):
    # Its orphan spins, and shows when it was last allowed to. All sandboxes share one clock.
    setup = """
        if not os.fork():
            os.fork() and os._exit(0)
            os.setsid()
            last = time.monotonic()
            while True:
                if (now := time.monotonic()) > last + 0.02:
                    print("awake", last := now)
    """
    think = "print('from', time.monotonic()); time.sleep(2); print('to', time.monotonic())"
    thinker = upcard.bot("thinker", f"if not done: done.append(1); {think}", "done = []")
    forfeit, logs = play(upcard, upcard.bot("spinner", "time.sleep(0.1)", setup), thinker)
    assert forfeit is None
    began, ended = map(float, re.findall(r"(?:from|to) (\S+)", logs[1]))
    awake = [float(moment) for moment in re.findall(r"awake (\S+)", logs[0])]
    assert max(awake) > ended
    assert not [moment for moment in awake if began + 1 < moment < ended]


@pytest.mark.slow
def test_a_crowd_of_spinners_loses_priority_and_costs_the_opponent_nothing(upcard):
    body = """
        spawn(30, 'sh', '-c', 'while :; do :; done')
        while not os.nice(0) > usual:
            time.sleep(0.05)
    """
    spinner = upcard.bot("spinner", body, f"{SPAWN}\nusual = os.nice(0)")
    think = """
        if all(played.seat == turn.seat for played in turn.history):
            return turn.legal_moves[0]
        began = time.process_time()
        while time.process_time() < began + 0.5:
            pass
        return "resign"
    """
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        forfeit, logs = play(upcard, spinner, upcard.bot("thinker", think), move_time_ms=100_000)
    finally:
        os.sched_setaffinity(0, cores)
    assert "children 30" in logs[0]
    assert (forfeit.seat, forfeit.reason) == (1, Reason.ILLEGAL)


def test_openmp_is_told_not_to_choose_cores_since_it_would_abort(upcard):
    made = build(upcard, "echo $OMP_NUM_THREADS $KMP_AFFINITY >file")
    assert (made / "file").read_text() == "1 disabled\n"


def test_what_a_build_leaves_is_never_followed(upcard):
    upcard.write("private/secret", "hunter2")
    private = upcard.folder / "private"
    made = build(upcard, f"ln -s {private} link; mkfifo pipe; echo hi >file; chmod 4000 file")
    assert sorted(path.name for path in made.iterdir()) == ["bot.toml", "file", "link"]
    assert (made / "link").readlink() == private
    assert (made / "file").stat().st_mode & 0o7777 == 0o755


def test_a_link_out_of_a_bots_folder_is_not_copied_in(upcard):
    upcard.write("secret", "hunter2")
    upcard.write("made/readme", "")
    (upcard.folder / "made/data").symlink_to(upcard.folder / "secret")
    assert not build(upcard, "cat data").exists()
    bot = confined(upcard, "made")
    assert "data is a link that leads outside" in bot.problem
    # As when the link is made after the bot has been admitted.
    with pytest.raises(BuildFailed, match="data is a link that leads outside"):
        asyncio.run(prepare(replace(bot, problem=None)))


@pytest.mark.parametrize(
    ("command", "words"),
    [("fallocate -l 600M big", "No space left"), ("truncate -s 1T big", "more than 512 MB")],
)
def test_a_builds_folder_is_bounded(upcard, command, words):
    with pytest.raises(BuildFailed, match=words):
        build(upcard, command)


def test_a_sandbox_that_breaks_is_our_error_and_no_forfeit(upcard, monkeypatch):
    (upcard.folder / upcard.write("bwrap", "#!/bin/sh\necho no namespaces; exit 1")).chmod(0o755)
    monkeypatch.setenv("PATH", f"{upcard.folder}:{os.environ['PATH']}")
    with pytest.raises(RefereeError, match="no namespaces"):
        play(upcard, "random", "greedy")


@pytest.mark.slow
def test_a_batch_that_is_too_large_for_the_memory_costs_no_match(upcard):
    run = """
        def choose_batch(turns):
            print(len(turns))
            if len(turns) > 4:
                bytearray(10**10)
            return map(choose, turns)
        upcard.run(choose_batch=choose_batch)
    """
    records = []

    async def sit():
        bots = [confined(upcard, name) for name in (upcard.bot("ada", run=run), "random")]
        for bot in bots:
            await prepare(bot)
        terms = Terms(game=GameSpec.built_in("66"), secret=b"s", move_time_ms=20_000, reserve_ms=0)
        sitting = Sitting(terms, bots, [(n, n) for n in range(1, 7)], 6, records.append)
        await sitting.play()
        return sitting.players[0].log.text()

    assert "MemoryError" in asyncio.run(sit())
    assert [record.forfeit for record in records] == [None] * 6
