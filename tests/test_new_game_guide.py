"""Follows the guide to a new game to the letter."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.harness import ROOT, Upcard, require, wait_for

PAGE = (ROOT / "docs/new-game.md").read_text()
COMMANDS = [shlex.split(line)[1:] for line in re.findall(r"^upcard .*", PAGE, re.M)]
pytestmark = pytest.mark.slow


@pytest.fixture
def reader(tmp_path):
    upcard = Upcard(tmp_path)
    files = re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.*?)```", PAGE, re.S)
    assert len(files) == len(re.findall("```(python|toml|csv)", PAGE)) == 5
    for name, text in files:
        upcard.write(name, text)
    names = ["check", "league", "replay", "verify", "games", "serve", "host", "submit"]
    assert [words[0] for words in COMMANDS] == names
    return upcard


def test_the_game_passes_its_check_and_with_the_leak_fails_as_shown(reader):
    def check():
        command = [sys.executable, re.search(r"^python (.*)", PAGE, re.M)[1]]
        return subprocess.run(command, cwd=reader.folder, capture_output=True, text=True)

    assert check().stdout == "Dare has passed.\n"
    source, leak = (reader.folder / "dare.py").read_text(), re.search("`(return .*?)`", PAGE)[1]
    reader.write("dare.py", source.replace('return {"card": self.deck[seat]}', leak))
    assert re.search("```text\n(.*?)```", PAGE, re.S)[1].strip() in check().stderr


def test_the_bot_plays_a_league_that_replays_and_verifies(reader):
    check, league, replay, verify, games = COMMANDS[:5]
    reader.run(*check)
    rows = reader.rows(*league, "--seed", 1)
    assert [(row["bot"], row["forfeits"]) for row in rows] == [("bold", 0), ("random", 0)]
    assert "choose" in reader.run(*replay).stdout
    reader.run(*verify)
    assert "deals" in reader.run(*games).stdout


def test_a_submitted_bot_plays_in_the_competition(reader):
    require("bwrap")
    serve, invite, submit = COMMANDS[5:]
    with reader.start(*serve, "--port", 0, "--practice-port", 0, stderr=sys.stderr) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            (entrant,) = reader.rows(*invite)
            actual = {"http://127.0.0.1:8066": url, "TOKEN": entrant["token"]}
            reader.run(*[actual.get(word, word) for word in submit])

            def matches():
                done = reader.run("matches", "--db", "cup.db", "--format", "json", status=None)
                return json.loads(done.stdout or "[]")

            wait_for(matches)
            assert {(row["game"], row["forfeit"]) for row in matches()} == {("dare", None)}
        finally:
            server.terminate()
