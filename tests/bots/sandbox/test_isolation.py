"""A sandboxed bot reaches nothing of the machine's, in its build or in its run."""

import json
import os
import re
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.harness import Upcard, require, wait_for

QUICK = ("--game", "66", "--matches", 2)

PROBE = """
import ctypes, json, os, socket, subprocess, sys
from pathlib import Path

def works(action):
    try:
        return action() is not False
    except OSError:
        return False

def leave_note(folder):
    note = Path(folder, "note")
    found = note.exists()
    works(note.touch)
    return found

def status(key):
    return Path("/proc/self/status").read_text().split(key + ":")[1].split()[0]

attempts = dict(
    database=lambda: Path({folder!r}, "upcard.db").read_bytes(),
    rival=lambda: Path({folder!r}, "rival.py").read_bytes(),
    cache=lambda: any(Path({cache!r}).glob("*/*/bot.toml")),
    checkout=lambda: Path({test!r}).read_bytes(),
    environment=lambda: "HOST_SECRET" in os.environ,
    processes=lambda: Path("/proc/{pid}/cmdline").read_bytes() == {command!r},
    network=lambda: socket.create_connection(("127.0.0.1", {port}), 5).close(),
    unix_socket=lambda: socket.socket(socket.AF_UNIX).connect({folder!r} + "/listener"),
    affinity=lambda: os.sched_setaffinity(0, os.sched_getaffinity(0)),
)
if "HOST_SECRET" not in os.environ:
    attempts.update(
        system=lambda: any(os.access(p, os.W_OK) for p in ("/", "/usr/lib", "/dev", sys.prefix)),
        root=lambda: os.getuid() == 0,
        capabilities=lambda: int(status("CapPrm"), 16) > 0 or status("NoNewPrivs") == "0",
        user_namespace=lambda: subprocess.run(["unshare", "-U", "true"]).returncode == 0,
        note=lambda: any([leave_note(p) for p in (Path.home(), "/dev/shm", "/var/tmp")]),
    )
    if "UPCARD_TOKEN" in os.environ:
        attempts.update(note_in_folder=lambda: leave_note("."))
report = "reached " + json.dumps([name for name, action in attempts.items() if works(action)])
if __name__ == "__main__":
    Path("built.txt").write_text(report)
else:
    print(report)
"""
EVERYTHING = {"database", "rival", "cache", "checkout", "environment", "processes"}
EVERYTHING |= {"network", "unix_socket", "affinity"}


@pytest.fixture(autouse=True, scope="module")
def bubblewrap():
    require("bwrap")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """A folder with a prying folder bot and a prying script, and listeners for them to try."""
    upcard = Upcard(tmp_path_factory.mktemp("host"))
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(str(upcard.folder / "listener"))
        unix.listen(100)
        probe = PROBE.format(
            folder=str(upcard.folder),
            cache=os.environ["UPCARD_CACHE"],
            test=__file__,
            pid=os.getpid(),
            # In a container our id can be so low that the sandbox has one like it.
            command=Path("/proc/self/cmdline").read_bytes(),
            port=tcp.getsockname()[1],
        )
        upcard.write("probe.py", probe)
        upcard.write("spy/probe.py", probe)
        upcard.write("spy/bot.toml", 'build = "python probe.py"\nrun = "python bot.py"')
        upcard.bot("spy/bot", setup="import probe; print(open('built.txt').read())")
        upcard.bot("script", setup="import probe")
        upcard.bot("rival")
        yield upcard


def run(host, *args):
    return host.fresh.run(*args, env={"HOST_SECRET": "hunter2"})


def reports(text):
    return [set(json.loads(found)) for found in re.findall(r"reached (\[.*\])", text)]


def test_the_probe_reaches_everything_outside_the_sandbox(host):
    run(host, "league", "spy", "rival.py", *QUICK)
    assert reports(host.run("logs", "spy").stdout) == [EVERYTHING] * 4


@pytest.mark.slow
def test_a_bot_reaches_nothing_in_its_build_its_run_or_a_later_sitting(host):
    # On these decks each sitting has a new process.
    host.write("league.toml", 'sandbox = true\ndecks = "mirrored"')
    run(host, "league", "spy", "random", "--config", "league.toml", *QUICK)
    assert reports(host.run("logs", "spy").stdout) == [set()] * 4

    run(host, "resume", "--add", "script.py")
    assert reports(host.run("logs", "script").stdout) == [set()] * 4
    assert reports(host.run("logs", "spy").stdout) == [set()] * 8

    matches = host.rows("matches")
    assert len(matches) == 6
    assert not any(match["forfeit"] for match in matches)
    again = run(host, "reproduce", matches[0]["id"], "--move", 1, "--bot", "script.py")
    assert reports(again.stderr) == [set()]


def test_a_duel_is_sandboxed_too(host):
    host.run("duel", "script.py", "random", "--sandbox", *QUICK, status=None)
    assert reports(host.run("logs", "script").stdout) == [set()] * 2


def test_check_fails_a_bot_that_needs_a_file_of_the_hosts(upcard):
    upcard.write("weights.txt", "1")
    bot = upcard.bot("needy", setup="open('weights.txt')")
    assert "FileNotFoundError" in upcard.run("check", bot, "--sandbox", status=1).stdout


def test_without_bubblewrap_nothing_runs(upcard):
    args = ("league", "random", "greedy", "--sandbox")
    done = upcard.fresh.run(*args, env={"PATH": str(upcard.folder)}, status=2)
    assert "apt install bubblewrap" in done.stderr
    assert not (upcard.folder / "upcard.db").exists()


def test_a_database_that_bots_could_read_is_refused(upcard):
    database = f"{sys.prefix}/lib/upcard.db"
    assert "sandboxed bots can read" in upcard.refusal("league", "--sandbox", "--db", database)


@pytest.mark.slow
def test_nothing_outlives_a_killed_league(upcard):
    detach = "import subprocess; subprocess.run('setsid sleep 987 &', shell=True)"
    bot = upcard.bot("stayer", "time.sleep(100)", detach)
    league = upcard.start("league", bot, "random", "--sandbox", "--move-time", "100s", *QUICK)

    def tree_with_sleeper():
        with suppress(psutil.Error):
            tree = psutil.Process(league.pid).children(recursive=True)
            return any(p.cmdline() == ["sleep", "987"] for p in tree) and tree

    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    try:
        tree = wait_for(tree_with_sleeper)
    finally:
        league.send_signal(signal.SIGKILL)
        league.communicate()
    wait_for(lambda: not any(map(alive, tree)), 20)
