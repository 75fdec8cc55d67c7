"""Follows the guide to a new game to the letter."""

import re
import subprocess
import sys

import pytest

from tests.guides import first_ladder_matches, saved_files, typed
from tests.harness import ROOT, Upcard

PAGE = (ROOT / "docs/new-game.md").read_text()
COMMANDS = typed(PAGE)
pytestmark = pytest.mark.slow


@pytest.fixture
def reader(tmp_path):
    upcard = Upcard(tmp_path)
    for name, text in saved_files(PAGE):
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
    matches = first_ladder_matches(reader, *COMMANDS[5:])
    assert {(row["game"], row["forfeit"]) for row in matches} == {("dare", None)}
