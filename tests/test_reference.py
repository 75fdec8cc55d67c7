"""Holds the reference page to what the command line offers."""

import re

from tests.command_reference import PAGE, REGENERATE, UPCARD, commands, reference


def test_the_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == reference(), f"The page is stale. Run: {REGENERATE}"


def test_each_command_has_its_own_options_under_its_heading_and_each_is_explained():
    sections = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", reference()))
    for name, command in commands(UPCARD, "upcard"):
        listed = re.findall(r"(?m)^\| `[^`]*`|^Also `.*", sections[name])
        offered = {flag for each in command.params for flag in each.opts if flag.startswith("--")}
        assert set(re.findall(r"--[a-z][a-z0-9-]*", " ".join(listed))) == offered, name
        assert all(each.help for each in command.params), name
