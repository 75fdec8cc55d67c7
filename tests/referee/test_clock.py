"""A bot is charged for its own time, all of it, and for nobody else's."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.harness import wait_for
from upcard.v1 import referee_pb2 as pb
from upcard_server.referee.clock import short_clock_warning

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports waiting time")

BURN = """
def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
"""
SIGN_IN = """
with open("signing", "w") as file:
    file.write(str(os.getpid()))
os.rename("signing", "pid")
"""


def signed_in(rig):
    wait_for((rig.folder / "pid").exists)
    return psutil.Process(int((rig.folder / "pid").read_text()))


@pytest.mark.parametrize(
    "silence",
    [
        "list(line.turns())",
        "hang()",
        "while True: line.send(); line.requests.qsize() > 99 and time.sleep(0.001)",
    ],
    ids=["never answers", "stops reading", "empty messages"],
)
def test_a_bot_that_gives_no_answer_times_out(rig, silence):
    played = rig.play(rig.raw(f"line = Line()\n{silence}"), move=100, reserve=50)
    detail = played.only_forfeit("timeout").detail
    assert detail.endswith("it had 0.1 s for the move and 0.05 s of reserve")
    assert 0.15 <= float(detail.split()[3]) <= 0.22  # The clock's reading: within one tick.


def test_an_overrun_comes_out_of_that_matchs_reserve_and_the_turn_shows_it(rig):
    bot = rig.sdk("if turn.match_id == 2: print(round(turn.reserve * 1e3)); time.sleep(0.45)")
    played = rig.play(bot, matches=3, move=200, reserve=600)
    forfeit = played.only_forfeit("timeout")
    shown = [int(word) for word in played.logs[0].splitlines() if word.isdigit()]
    assert list(played.forfeits) == [2]
    assert shown[0] == 600 > shown[1] >= 200
    assert shown == sorted(shown, reverse=True)
    assert pb.Turn.FromString(forfeit.turn).reserve_ms == shown[-1]


def test_each_turn_of_a_batch_has_its_own_move_time(rig):
    bot = rig.sdk("if turn.deal == 1 and len(turn.history) < 2: time.sleep(0.12)")
    assert not rig.play(bot, matches=10, move=200).forfeits


@linux_only
@pytest.mark.parametrize(("move", "reserve"), [(200, 0), (60, 2000)])
def test_a_bot_that_needs_60_percent_of_its_time_is_safe_on_a_crowded_core(rig, move, reserve):
    body = f"""
        if turn.deal == 1 and len(turn.history) < 4:
            burn({0.6 * move / 1000})
        print(round(turn.reserve * 1000))
    """
    wait = "while not os.path.exists('crowded'): time.sleep(0.01)"
    rig.start(rig.sdk(body, setup=BURN + SIGN_IN + wait), matches=2, move=move, reserve=reserve)
    core = signed_in(rig).cpu_affinity()
    hogs = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(2)]
    try:
        for hog in hogs:
            os.sched_setaffinity(hog.pid, core)
        (rig.folder / "crowded").touch()
        played = rig.finish()
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert not played.forfeits
    assert min(map(int, played.logs[0].split())) >= reserve - move // 2


def test_a_clock_too_short_for_a_crowded_core_is_warned_of():
    assert "only 20 ms" in short_clock_warning(move_time_ms=20, reserve_ms=0)
    assert "only 199 ms" in short_clock_warning(move_time_ms=0, reserve_ms=199)
    assert short_clock_warning(move_time_ms=200, reserve_ms=0) is None
    assert short_clock_warning(move_time_ms=20, reserve_ms=200) is None


@linux_only
def test_an_opponent_that_spins_and_prints_out_of_turn_causes_no_timeout(rig):
    bot = rig.sdk("if turn.deal == 1 and len(turn.history) < 4: burn(0.12)", setup=BURN)
    noisy = rig.sdk(name="noisy", setup="import subprocess; subprocess.Popen('yes')")
    assert not rig.play(bot, noisy, move=200).forfeits


@pytest.mark.parametrize("both", [False, True], ids=["worker", "worker and bot"])
def test_a_pause_forfeits_nothing(rig, both):
    body = """
        if not os.path.exists("asked"):
            open("asked", "w").close()
            while not os.path.exists("paused"):
                time.sleep(0.005)
    """
    rig.start(rig.sdk(body, setup=SIGN_IN), matches=4, move=500)
    bot = signed_in(rig)
    paused = [bot.parent(), bot][: 1 + both]
    wait_for((rig.folder / "asked").exists)
    try:
        for process in paused:
            process.suspend()
        (rig.folder / "paused").touch()
        time.sleep(1 if both else 2)
    finally:
        for process in paused:
            process.resume()
    played = rig.finish()
    assert not played.forfeits
    assert max(record.timing[0].slowest for record in played.records) < 0.5


@linux_only
@pytest.mark.parametrize(
    "trick",
    [
        "for _ in range(8): spawn(spin)",
        "spawn(spin)\nwhile True: [t.join() for t in [spawn(work) for _ in range(8)]]",
        "spawn(spin); time.sleep(0.1)\nfor _ in range(6): subprocess.Popen(['sh', '-c', LOOP])",
    ],
    ids=["threads", "short-lived threads", "late children"],
)
def test_a_bot_gains_no_processor_time_by_crowding_its_own_core(rig, trick):
    bot = rig.raw(f"""
import hashlib, psutil, subprocess, threading

LOOP, DATA = "while :; do :; done", bytes(2**20)

def work():
    hashlib.sha256(DATA)  # Without the interpreter's lock.

def spin():
    while True:
        work()

def spawn(target):
    thread = threading.Thread(target=target, daemon=True)
    thread.start()
    return thread

def used():
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in [me, *me.children()])

def report():
    while True:
        print(used() - before)
        time.sleep(0.05)

line = Line()
next(line.turns())
before = used()
spawn(report)
{trick}
hang()
""")
    played = rig.play(bot, move=400)
    played.only_forfeit("timeout")
    assert float(played.logs[0].split()[-1]) < 3 * 0.4


def test_stalling_the_referee_again_and_again_does_not_stop_the_clock(rig):
    rig.start(rig.sdk(SIGN_IN + "time.sleep(600)"), move=40)
    bot = signed_in(rig)
    worker = bot.parent()
    for _ in range(200):
        if not bot.is_running():
            break
        worker.suspend()
        try:
            time.sleep(0.03)
        finally:
            worker.resume()
        time.sleep(0.003)
    else:
        pytest.fail("the bot is still on the clock")
    rig.finish().only_forfeit("timeout")
