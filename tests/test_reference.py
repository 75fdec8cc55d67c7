"""Holds the reference page to what the command line offers, command by command."""

import re

import pytest
import typer

from tests.harness import ROOT
from upcard_server.cli.main import create_app

COMMANDS = typer.main.get_command(create_app()).commands
PAGE = (ROOT / "docs/commands.md").read_text()
ROWS = re.findall(r"(?m)^\| `upcard ([a-z-]+)(.*)", PAGE)
SHARED = {"--db", "--format"}
"""The page explains these once."""


def offered(command):
    own = {flag for option in command.params for flag in option.opts if flag.startswith("--")}
    return own.union(*map(offered, getattr(command, "commands", {}).values()))


def flags(text):
    return set(re.findall(r"--[a-z][a-z0-9-]*", text))


def test_the_page_has_a_row_for_every_command_and_no_other():
    assert {name for name, _ in ROWS} == set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_row_names_its_options_and_no_others(name):
    documented = flags(" ".join(text for command, text in ROWS if command == name))
    if name == "league":
        section = PAGE.partition("## League options")[2].partition("\n## ")[0]
        documented = flags(" ".join(re.findall(r"(?m)^\|? ?`--[^`]*`", section)))
    assert documented - SHARED == offered(COMMANDS[name]) - SHARED
