"""Follows the README's first bot and the guide to the letter."""

import re
import subprocess
import sys

import pytest

from tests.guides import saved_files, typed
from tests.harness import ROOT

pytestmark = pytest.mark.slow


def test_the_readmes_first_bot_gets_the_standings_that_it_shows(upcard):
    page = (ROOT / "README.md").read_text("utf-8")
    code, shown = re.findall(r"(?s)```(?:python|text)\n(.*?)```", page)
    upcard.write("mine.py", code)
    assert shown in upcard.run(*typed(page)[-1]).stdout


def test_each_bot_of_the_guide_runs_and_wins_its_duel(upcard):
    page = (ROOT / "docs/guide.md").read_text("utf-8")
    for name, code in saved_files(page):
        upcard.write(name, code)
    commands = typed(page)
    assert [words[0] for words in commands] == ["league", "replay", "duel", "duel", "duel"]
    for words in commands[:2]:
        upcard.run(*words)
    for words in commands[2:]:
        (row,) = upcard.rows(*words, "--seed", 1)
        assert (row["verdict"], row["forfeits"]) == ("better", [])
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=upcard.folder, check=True)
