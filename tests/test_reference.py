"""Holds the reference pages to what the command line offers."""

import re

import typer

from tests.harness import ROOT
from upcard_server.cli.main import create_app

COMMANDS = typer.main.get_command(create_app()).commands


def flags(command):
    own = {flag for option in command.params for flag in option.opts if flag.startswith("--")}
    return own.union(*map(flags, getattr(command, "commands", {}).values()))


def test_the_commands_page_names_every_command_and_option_and_no_other():
    page = (ROOT / "docs/commands.md").read_text()
    assert set(re.findall(r"`upcard ([a-z]+)", page)) == set(COMMANDS)
    offered = set().union(*map(flags, COMMANDS.values()))
    assert set(re.findall(r"--[a-z][a-z0-9-]*", page)) == offered | {"--help", "--version"}
