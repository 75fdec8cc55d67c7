"""`upcard listen` plays bots that the test starts and stops, as somebody at an IDE would."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.harness import ROOT, Upcard, wait_for

IN_SECOND_MATCH = "if turn.match_id == 3 and next(first, False):\n    {}"
FREEZE = "import signal; signal.raise_signal(signal.SIGSTOP)"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Listen:
    def __init__(self, upcard, *args):
        self.upcard, self.port, self._bots = upcard, free_port(), []
        self._out = upcard.folder / "listen.out"
        with self._out.open("w") as out:
            options = ["--port", self.port, "--matches", 4, *args]
            self.process = upcard.start("listen", *options, stdout=out, stderr=out)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in (*self._bots, self.process):
            process.kill()
            process.communicate()

    @property
    def printed(self):
        return self._out.read_text()

    def waits(self):
        return self.printed.count("Waiting for your bot")

    def start(self, script, **env):
        """With the settings that were printed, unless `env` has others."""
        wait_for(self.waits)
        lines = [line.strip() for line in self.printed.splitlines()]
        env = env or dict(line.split("=") for line in lines if line.startswith("UPCARD_"))
        options = {"cwd": self.upcard.folder, "stderr": subprocess.PIPE, "text": True}
        self._bots.append(
            subprocess.Popen([sys.executable, script], env=os.environ | env, **options)
        )
        return self._bots[-1]

    def play(self, script, status=0, **env):
        """What is printed for one run."""
        waits, before = wait_for(self.waits), len(self.printed)
        bot = self.start(script, **env)
        said = bot.communicate(timeout=60)[1]
        assert bot.returncode == status, said
        wait_for(lambda: self.waits() > waits)
        return self.printed[before:]

    def bot(self, action="pass", name="mine"):
        return self.upcard.bot(name, IN_SECOND_MATCH.format(action), "first = iter([True])")

    def frozen(self):
        bot = self.start(self.bot(FREEZE, "frozen"))
        wait_for(lambda: psutil.Process(bot.pid).status() == psutil.STATUS_STOPPED)
        return bot


@pytest.fixture(scope="module")
def listen(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("listen"))
    with Listen(upcard, "random", "--move-time", "300ms", "--reserve", "1s") as listen:
        yield listen


def outline(matches):
    return [(match["bots"], match["deals"]) for match in matches]


def test_each_start_is_a_league_of_its_own_on_the_same_deals(listen):
    upcard = listen.upcard
    assert "Stored all 4 matches" in listen.play(listen.bot())
    first = upcard.rows("matches", "--deals")
    assert [match["bots"].index("mine") for match in first] == [0, 1, 0, 1]
    assert not any(match["forfeit"] for match in first)
    assert len({tuple(match["deals"][0]["deck"]) for match in first}) == 4
    # With no address, and with a token for a competition, which must not be sent.
    listen.play(listen.bot(), UPCARD_LISTEN_PORT=str(listen.port), UPCARD_TOKEN="private")
    second = upcard.rows("matches", "--deals")
    assert second[0]["id"] != first[0]["id"] and outline(second) == outline(first)
    assert [row["wins"] + row["losses"] for row in upcard.rows("standings")] == [4, 4]
    upcard.run("export", "--out", "run.jsonl")
    upcard.run("verify", "run.jsonl")
    assert "mine" in upcard.run("replay", second[0]["id"]).stdout
    upcard.run("report", "--out", "site")


def test_one_process_sees_one_match_at_a_time_under_its_stored_number(listen):
    setup = "from itertools import groupby\nids = []"
    run = "upcard.run(choose)\nassert [each for each, _ in groupby(ids)] == [1, 3, 2, 4]"
    listen.play(listen.upcard.bot("mine", "ids.append(turn.match_id)", setup, run))


def test_the_released_sdk_and_a_bot_on_the_bare_stubs_play_unchanged(listen, tmp_path):
    assert "Stored all 4" in listen.play(ROOT / "sample_bots/python_raw/bot.py")
    sdk = tmp_path / "sdk"
    shutil.unpack_archive(ROOT / "tests/release/c5bf854/sdk.tar.xz", sdk)
    bot = listen.upcard.bot("mine", setup=f"assert upcard.__file__.startswith({str(sdk)!r})")
    env = {"UPCARD_ADDRESS": f"127.0.0.1:{listen.port}", "UPCARD_TOKEN": "listen"}
    assert "Stored all 4" in listen.play(bot, PYTHONPATH=str(sdk), **env)


def test_an_error_is_a_forfeit_whose_turn_is_kept(listen):
    printed = listen.play(listen.bot("1 / 0"), status=1)
    assert "your bot forfeits: crash: ZeroDivisionError" in printed
    assert "Stored 2 of 4" in printed
    crash = listen.upcard.rows("matches")[1]["id"]
    assert f"upcard replay {crash}" in printed
    listen.upcard.run("reproduce", crash, "--save", "turn.json")
    listen.upcard.run("verify")


@pytest.mark.parametrize(
    ("button", "status"), [("os._exit(9)", 9), ("import bdb; raise bdb.BdbQuit", 1)]
)
def test_stopping_the_bot_keeps_finished_matches_and_costs_no_forfeit(listen, button, status):
    assert "Stored 1 of 4" in listen.play(listen.bot(button), status)
    assert [match["forfeit"] for match in listen.upcard.rows("matches")] == [None]


def test_a_run_that_finishes_no_match_stores_no_league(listen):
    leagues = listen.upcard.rows("leagues")
    assert "nothing is stored" in listen.play(listen.upcard.bot("mine", "os._exit(0)"))
    assert listen.upcard.rows("leagues") == leagues


@pytest.mark.slow
def test_a_frozen_bot_outlasts_the_clock_and_keeps_its_seat(listen):
    waits, frozen = wait_for(listen.waits), listen.frozen()
    second = listen.start(listen.bot(), UPCARD_LISTEN_PORT=str(listen.port))
    # This takes longer than the clock allows.
    assert "another is still connected" in second.communicate(timeout=60)[1]
    frozen.send_signal(signal.SIGCONT)
    assert frozen.wait(60) == 0
    wait_for(lambda: listen.waits() > waits)
    assert [match["forfeit"] for match in listen.upcard.rows("matches")] == [None] * 4


@contextmanager
def tapped(port):
    """A port that leads to this one, and the bytes that each end sends."""
    sent = bytearray(), bytearray()

    def carry(source, sink, copy):
        with suppress(OSError):
            while data := source.recv(65536):
                copy += data
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def serve():
        with tap.accept()[0] as bot, socket.create_connection(("127.0.0.1", port)) as referee:
            for end in (bot, referee):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=carry, args=(bot, referee, sent[0]), daemon=True).start()
            carry(referee, bot, sent[1])

    with socket.create_server(("127.0.0.1", 0)) as tap:
        threading.Thread(target=serve, daemon=True).start()
        yield tap.getsockname()[1], sent


def frame_types(data):
    while data:
        yield data[3]
        data = data[9 + int.from_bytes(data[:3]) :]


def test_no_ping_is_sent_that_a_frozen_process_would_have_to_answer(listen):
    wait_for(listen.waits)
    with tapped(listen.port) as (port, (by_bot, by_referee)):
        listen.play(listen.bot(), UPCARD_LISTEN_PORT=str(port))
    preface, data, ping = 24, 0, 6
    for frames in (by_bot[preface:], by_referee):
        assert data in frame_types(frames) and ping not in frame_types(frames)


def test_a_wrong_token_is_refused_in_both_terminals(listen):
    bot = listen.start(listen.bot(), UPCARD_ADDRESS=f"127.0.0.1:{listen.port}", UPCARD_TOKEN="x")
    assert 'set UPCARD_TOKEN to "listen"' in bot.communicate(timeout=60)[1]
    assert "Refused a bot that sent a wrong token" in listen.printed


def test_a_busy_port_is_a_clear_error(listen):
    wait_for(listen.waits)
    refusal = listen.upcard.refusal("listen", "--port", listen.port)
    assert f"127.0.0.1:{listen.port}" in refusal and "--port" in refusal


def test_an_opponent_that_cannot_start_is_refused_before_the_wait(upcard):
    upcard.write("rival.py", "def (")
    done = upcard.run("listen", "rival.py", "--port", free_port(), status=2)
    assert "Fix: Correct the syntax error in rival.py, line 1" in done.stderr
    assert "Waiting" not in done.stdout


@pytest.mark.parametrize(
    "flags", [("--port", 0), ("--matches", 3), ("--game", "66,hurricane"), ("--tables", 0)]
)
def test_bad_flags_are_refused(upcard, flags):
    assert flags[0] in upcard.refusal("listen", "--port", free_port(), *flags)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ending_listen_at_a_breakpoint_loses_no_finished_match(upcard, number):
    with Listen(upcard, "--game", "hurricane") as listen:
        listen.frozen()
        children = psutil.Process(listen.process.pid).children(recursive=True)
        listen.process.send_signal(number)
        status = listen.process.wait(30)
        assert children and not psutil.wait_procs(children, 30)[1]
        assert [match["forfeit"] for match in upcard.rows("matches")] == [None]
        if number == signal.SIGINT:
            assert status == 130 and "Traceback" not in listen.printed
            upcard.run("export", "--out", "run.jsonl")


@pytest.mark.slow
def test_the_opponent_may_be_broken_and_mended_between_runs(upcard):
    with Listen(upcard, upcard.bot("rival"), "--tables", 2) as listen:
        wait_for(listen.waits)
        upcard.write("rival.py", "def (")
        assert listen.start(listen.bot()).wait(60) == 0
        assert "rival, does not start" in listen.printed
        upcard.bot("rival", setup="# mended")
        assert "Stored all 4" in listen.play(listen.bot())


def test_a_plug_in_game_is_played_against_random_and_its_faults_are_shown(upcard):
    game = f"{ROOT / 'tests/referee/awkward.py'}:way=provoked"
    upcard.bot("low", "return 'low'")
    mine = upcard.bot("mine", "return 'odd' if turn.match_id == 3 else 'high'")
    with Listen(upcard, "low.py", "--game", game) as listen:
        printed = listen.play(mine)
    assert "A match is dropped" in printed and "awkward.py, line 27" in printed
    assert [match["forfeit"] for match in upcard.rows("matches")] == [None] * 3
    with Listen(upcard, "--game", game) as listen:
        wait_for(lambda: "against random" in listen.printed, 20)


def test_a_batch_bot_plays_and_its_notes_are_stored(listen):
    run = "upcard.run(choose_batch=lambda turns: map(choose, turns))"
    bot = listen.upcard.bot("mine", "turn.note('by hand')", run=run)
    assert "Stored all 4 matches" in listen.play(bot)
    assert (
        "note: by hand"
        in listen.upcard.run("replay", listen.upcard.rows("matches")[0]["id"]).stdout
    )
