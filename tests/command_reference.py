"""Writes docs/commands.md from the command line's own help: python -m tests.command_reference

Typer has a generator too. It prints Python's types, cuts summaries short, repeats every shared
option, and its layout changes between releases of Typer, so the page could not be tested.
"""

import inspect
import re
from collections import defaultdict
from enum import Enum

import typer

from tests.harness import ROOT
from upcard_server.cli.main import create_app

PAGE = ROOT / "docs/commands.md"
REGENERATE = "python -m tests.command_reference"
INTRODUCTION = """\
# Commands

Every command and option, as `upcard COMMAND --help` lists them. `upcard --version` prints the
release. Words in [brackets] may be left out.

See also [what a BOT can be](bot-files.md#what-a-bot-can-be), the
[fields of JSON and CSV](leagues.md#json-and-csv), the [exit statuses](leagues.md#exit-statuses)
and [the glossary](glossary.md).
"""
ENDING = f"This page is made from the help texts, by `{REGENERATE}`. Do not edit it.\n"
UPCARD = typer.main.get_command(create_app())


def reference():
    found = dict(commands(UPCARD, "upcard"))
    index = [f"| {link(name)} | {paragraphs(command)[0]} |" for name, command in found.items()]
    first_use = {}
    sections = [section(name, command, first_use) for name, command in found.items()]
    return "\n".join([INTRODUCTION, table("command", "what it does", index), *sections, ENDING])


def commands(group, prefix):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def section(name, command, first_use):
    """An option is explained under the first command that has it, and named under the others."""
    own, shared = [], defaultdict(list)
    for parameter in command.params:
        text = row(parameter)
        owner = name if is_argument(parameter) else first_use.setdefault(text, name)
        if owner == name:
            own.append(text)
        else:
            shared[owner].append(f"`{parameter.opts[0]}`")
    usage = [name, *(usage_of(p) for p in command.params if is_argument(p) or p.required)]
    parts = [f"## {name}\n", f"```text\n{' '.join(usage)}\n```\n"]
    parts += [f"{paragraph}\n" for paragraph in paragraphs(command)]
    if own:
        parts.append(table("argument or option", "meaning", own))
    parts += [f"Also {', '.join(flags)}: see {link(to)}.\n" for to, flags in shared.items()]
    return "\n".join(parts)


def is_argument(parameter):
    return parameter.param_type_name == "argument"


def usage_of(parameter):
    words = label(parameter) + ("..." if parameter.nargs == -1 else "")
    return words if parameter.required else f"[{words}]"


def label(parameter):
    if is_argument(parameter):
        return parameter.metavar
    words, _ = parameter.get_help_record(typer.Context(UPCARD))
    return re.sub(r"[][<>]", "", words)


def row(parameter):
    default = parameter.default
    default = default.value if isinstance(default, Enum) else default
    given = [] if default is None or default is False or default == "" else [str(default)]
    defaults = ", or else ".join(filter(None, [parameter.envvar, *given]))
    meaning = f"{parameter.help} Default: {defaults}." if defaults else parameter.help
    cells = f"`{label(parameter)}`", marked_up(meaning)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def paragraphs(command):
    return [marked_up(text) for text in inspect.cleandoc(command.help).strip().split("\n\n")]


def marked_up(text):
    """One line, with flags and environment variables as code."""
    code = r"`[^`]*`|--[a-z][a-z0-9-]*|UPCARD_[A-Z_]+"
    return re.sub(code, lambda found: f"`{found[0].strip('`')}`", " ".join(text.split()))


def link(name):
    return f"[`{name.removeprefix('upcard ')}`](#{name.replace(' ', '-')})"


def table(left, right, rows):
    return "\n".join([f"| {left} | {right} |", "| --- | --- |", *rows, ""])


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8", newline="\n")
