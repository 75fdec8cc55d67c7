"""The commands, the site and the SDK, as a student on Windows or a Mac meets them."""

import io
import json
import os
import re
import socket
import sys
import zipfile
from contextlib import contextmanager

import httpx
import pytest

from tests.harness import Upcard
from tests.systems.machines import as_on_macos
from tests.web.competition_site import API
from tests.web.hosted import hosted

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="each is compared with Linux"),
]

CLOCK = "--game", "66", "--move-time", "30s"
NAMES = "Zoë", "李雷"

# Starting Python is most of what a command costs under Wine, so one process runs many.
MANY = """
import json, os, sys
from upcard_server.cli.main import main

for number, words in enumerate(json.loads(open("commands.json").read())):
    for descriptor in (1, 2):
        with open(f"{number}.{descriptor}", "wb") as file:
            os.dup2(file.fileno(), descriptor)
    if words[-1] == "| closed":
        reader, writer = os.pipe()
        os.dup2(writer, 1), os.close(reader), words.pop()
    sys.argv[1:], sys.stdout, sys.stderr = words, sys.__stdout__, sys.__stderr__
    try:
        main()
    except SystemExit as end:
        open(f"{number}.status", "w").write(str(end.code))
    sys.stdout.flush(), sys.stderr.flush()
"""


def run_many(machine, *commands, **options):
    """Each one's status, stdout and stderr, with no line ending translated."""
    machine.write("commands.json", json.dumps(commands))
    machine.python("-c", MANY, "upcard_server", **options)

    def read(number, what):
        path = machine.folder / f"{number}.{what}"
        assert path.exists(), (machine.folder / f"{number}.2").read_bytes().decode(errors="replace")
        return path.read_bytes().decode()

    return [(int(read(n, "status")), read(n, 1), read(n, 2)) for n in range(len(commands))]


@contextmanager
def running(machine, *args):
    with machine.start(*args) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.wine
def test_what_is_printed_and_written_is_the_same_as_on_linux(windows):
    linux = Upcard(windows.folder)
    bots = linux.bot(NAMES[0], 'print("♠ \\r")'), linux.bot(NAMES[1])
    linux.run("league", *bots, *CLOCK, "--matches", 4, "--name", "$PATH ♠")
    linux.run("report", "--out", "linux")
    linux.write("matches.csv", results := linux.run("matches", "--format", "csv").stdout)
    readers = [
        *(["standings", "--format", form] for form in ("table", "csv", "json")),
        ["standings", "$PATH ♠"],
        ["matches", "--deals"],
        ["matches", "--format", "csv"],
        ["leagues", "--format", "json"],
        ["replay", "L1-1"],
        ["logs"],
        ["verify"],
    ]
    *printed, rated, closed, exported, _ = run_many(
        windows,
        *readers,
        ["rate", "-", "--format", "csv"],
        ["matches", "--deals", "| closed"],
        ["export", "--out", "my league's.jsonl"],
        ["report", "--out", "windows"],
        input=results,
    )
    for words, (status, text, _) in zip(readers, printed, strict=True):
        assert (status, text) == (0, linux.run(*words).stdout)
    assert all(name in printed[1][1] for name in NAMES)
    assert rated[:2] == (0, linux.run("rate", "matches.csv", "--format", "csv").stdout)
    assert closed[0] < 2 and closed[2] == ""
    assert 'upcard verify "my league\'s.jsonl"' in exported[1]
    for name in ("standings.csv", "rules.html", "match-1.html", ".upcard-report"):
        here, there = (windows.folder / system / name for system in ("linux", "windows"))
        assert here.read_bytes() == there.read_bytes()


@pytest.mark.parametrize("system", ["macos", pytest.param("wine", marks=pytest.mark.wine)])
def test_what_needs_linux_is_refused_in_one_line_with_nothing_stored(system, request, folder):
    machine = request.getfixturevalue("windows") if system == "wine" else as_on_macos(folder)
    machine.write("cup.toml", 'games = ["66"]\ndeadline = 2999-01-01T00:00:00Z\n')
    machine.write("league.toml", "workers = true")
    commands = [
        "sandbox",
        "league --sandbox",
        "duel greedy random --sandbox",
        "check greedy --sandbox",
        "serve --competition cup.toml --port 0 --practice-port 0",
        "serve --workers --port 0",
        "worker",
        "league --workers",
        "league --config league.toml",
        "duel greedy random --workers",
        "resume --workers",
    ]
    for status, out, said in run_many(machine, *map(str.split, commands)):
        assert (status, out) == (2, "")
        assert re.fullmatch(r"upcard: .*needs? Linux.*WSL.*\n", said)
    assert not list(folder.glob("*.db*"))


@pytest.mark.wine
def test_a_match_is_played_in_the_browser_until_ctrl_c(windows):
    with running(windows, "serve", "--port", 0) as server:
        url = re.search(r"http://\S+", server.stdout.readline())[0]
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as browser:
            for odd in ("D:site.css", "..%5Capp.py", "a%3Cb"):
                assert browser.get(f"/static/{odd}").status_code == 404
            table = browser.post("/play", data={"bot": "random", "game": "66"}).headers["location"]
            state = {"version": 0, "result": None, "legal": []}
            while not state["result"]:
                if state["legal"]:
                    choice = {"version": state["version"], "move": state["legal"][0]["move"]}
                    browser.post(f"{table}/move", json=choice).raise_for_status()
                state = browser.get(f"{table}/state?after={state['version']}").json()
                assert not state["error"]
            assert "forfeit" not in state["result"]
            windows.interrupt(server)
            closed = "A table of 66 with random has closed: the match is over.\n"
            assert server.communicate(timeout=60) == ("", closed)
    assert server.returncode == 130


@pytest.mark.wine
def test_a_bot_from_windows_practises_and_enters_on_linux_as_the_same_version(windows):
    linux = Upcard(windows.folder)
    linux.run("new", "my bot")
    linux.write("my bot/data/Gewichte ♠.json", "[1]")
    with hosted(linux, more='house_bots = ["random"]') as server:
        linux.write("roster.csv", "name\nZoë\nBo\n")
        zoe, bo = linux.rows("host", "invite", "roster.csv")
        site = ["--server", server.url, "--token", zoe["token"]]
        sent, listed, practised = run_many(
            windows,
            ["submit", ".\\my bot\\", *site],
            ["submit", *site],
            ["connect", "my bot", *site, "--matches", "2", "--format", "json"],
        )
        linux.run("submit", "my bot", "--server", server.url, "--token", bo["token"], "--no-wait")
        assert sent[0] == 0 and "for Zoë" in sent[1] and "Version 1 passed" in sent[1], sent
        ours, theirs = (files_sent(server.url, who["token"]) for who in (zoe, bo))
    assert "in play" in listed[1]
    (score,) = json.loads(practised[1])
    assert (score["wins"] + score["losses"], score["forfeits"]) == (2, 0)
    assert ours == theirs and "data/Gewichte ♠.json" in ours


def files_sent(url, token):
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=url + API, headers=headers, trust_env=False, timeout=60) as api:
        answer = api.get(f"/entrants/{api.get('/me').json()['id']}/submissions/1/code")
    with zipfile.ZipFile(io.BytesIO(answer.raise_for_status().content)) as archive:
        return {
            item.filename: (archive.read(item), item.external_attr) for item in archive.infolist()
        }


@pytest.mark.wine
def test_ctrl_c_ends_the_wait_for_a_silent_server(windows):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(100)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with (
            running(windows, "submit", "--server", url, "--token", "up_1") as command,
            silent.accept()[0] as connection,
        ):
            assert connection.recv(100).startswith(b"GET")
            windows.interrupt(command)
            assert command.communicate(timeout=20) == ("", "")
    assert command.returncode == 130


@pytest.mark.wine
def test_a_bot_started_by_hand_prints_suits_and_plays_at_listen(windows):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    alone = "def first(turn): return turn.legal_moves[0]\nprint(upcard.play(first, first, seed=1))"
    bot = windows.bot("mine", 'print("♠")', setup=alone)
    with running(windows, "listen", "random", "--matches", 2, "--port", port) as referee:
        assert any("Waiting for your bot" in line for line in referee.stdout)
        played = windows.python(bot, env={"UPCARD_LISTEN_PORT": str(port)})
        assert played.returncode == 0, played.stderr
        assert any("Stored all 2 matches" in line for line in referee.stdout)
        windows.interrupt(referee)
        assert referee.communicate(timeout=60)[1] == ""
    assert referee.returncode == 130
    assert [row["forfeit"] for row in Upcard(windows.folder).rows("matches")] == [None, None]
    with os.popen(f"{sys.executable} -c 'import upcard\n{alone}'") as linux:
        assert played.stdout.startswith(linux.read())
