"""Follows the guide to the letter."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.harness import ROOT


@pytest.mark.slow
def test_each_bot_of_the_guide_runs_and_beats_the_last(upcard):
    page = (ROOT / "docs/guide.md").read_text()
    files = re.findall(r"Save this as `(.+?)`:\n\n```python\n(.*?)```", page, re.S)
    assert len(files) == page.count("```python") == 4
    for name, code in files:
        upcard.write(name, code)
    commands = [shlex.split(line)[1:] for line in re.findall(r"^upcard .*", page, re.M)]
    assert [words[0] for words in commands] == ["league", "replay", "duel", "duel"]
    for words in commands[:2]:
        upcard.run(*words)
    for words in commands[2:]:
        (verdict,) = json.loads(upcard.run(*words, "--seed", 1, "--format", "json").stdout)
        assert verdict["low"] > 0
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=upcard.folder, check=True)
