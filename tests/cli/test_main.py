"""Commands are loaded only when they are run."""

import subprocess
import sys

import pytest

from tests.harness import ROOT
from upcard_server.cli.main import COMMANDS

HEAVY = {"fastapi", "grpc", "numpy", "pydantic", "scipy", "sqlalchemy", "procrastinate"}


def imported_by(*args):
    command = [sys.executable, "-X", "importtime", "-m", "upcard_server", *args]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_the_list_of_commands_imports_no_large_library():
    assert "typer" in (imported := imported_by("--help"))
    assert not imported & HEAVY


@pytest.mark.parametrize("command", ["league", "standings"])
def test_a_local_command_imports_neither_the_site_nor_the_queue(command):
    assert not imported_by(command, "--help") & {"fastapi", "grpc", "procrastinate"}


def test_each_command_has_the_file_of_its_name():
    files = (ROOT / "server/upcard_server/cli/commands").glob("[a-z]*.py")
    assert {path.stem.replace("_", "-") for path in files} == set(COMMANDS)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("leagues --format x", "'--format': 'x' is not one of 'table', 'json', 'csv'."),
        ("matches --result x", "'--result': 'x' is not one of 'win', "),
        ("league --jobs x", "'--jobs': 'x' is not a valid int"),
        ("duel a b --elo1 x", "'--elo1': 'x' is not a valid "),
    ],
)
def test_a_bad_value_is_quoted_after_its_flag(upcard, words, said):
    assert said in upcard.inline.refusal(*words.split())


def test_a_commands_further_paragraphs_are_not_indented(upcard):
    description = upcard.inline.run("listen", "--help").stdout.partition("\nArguments:")[0]
    assert description.count("\n\n") >= 3
    assert "\n   " not in description
