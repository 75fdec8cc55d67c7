"""What the command prints into a pipe or a file, whatever the locale."""

import os
import subprocess

import pytest

from tests.harness import COMMAND, ROOT

GAMES = "first,second,first_score\nZoë,李雷,1\n"


def rated(**env):
    command = [*COMMAND, "rate", "-", "--format", "csv"]
    done = subprocess.run(command, input=GAMES.encode(), capture_output=True, env=os.environ | env)
    return done.stdout


def test_a_pipe_gets_utf_8_unless_python_is_told_otherwise():
    bare = rated(LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0")
    assert "Zoë".encode() in bare and "李雷".encode() in bare
    told = rated(PYTHONIOENCODING="latin-1")
    assert b"Zo\xeb" in told and rb"\u674e\u96f7" in told


@pytest.mark.slow
def test_what_a_game_prints_stays_out_of_a_commands_output(upcard):
    source = (ROOT / "tests/plugins/games/kuhn.py").read_text()
    apply = "    def apply(self, move):\n"
    upcard.write(
        "loud.py", source.replace(apply, f"{apply}        print('NOISE')\n") + "print('NOISE')"
    )
    for words in (
        "league a=random b=random --game ./loud.py --matches 2 --jobs 1 --format json",
        "replay 1",
        "verify",
        "moves --format json",
        "games ./loud.py --format json",
    ):
        done = upcard.run(*words.split())
        assert done.stdout and "NOISE" not in done.stdout, words
        assert "NOISE" in done.stderr, words
