"""`upcard new`: write a working bot to start from."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.process.system import shell_line
from upcard_server.bots.starters import copy_shipped, starter_name, write_starter
from upcard_server.cli.output import python_command
from upcard_server.cli.paths import with_home
from upcard_server.errors import InputError
from upcard_server.text import printable


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder; it names the bot.")],
    lang: Annotated[
        str, typer.Option(metavar="LANGUAGE", help="python, go, typescript, java, rust or cpp.")
    ] = "python",
    original: Annotated[
        str | None,
        typer.Option("--from", metavar="BOT", help="Copy a shipped bot, such as learned."),
    ] = None,
) -> None:
    if original is not None and starter_name(lang) != "python":
        raise InputError("--from: the shipped bots are in Python. Leave out --lang or --from.")
    folder = with_home(folder)
    strategy = write_starter(folder, lang) if original is None else copy_shipped(folder, original)
    bot = shell_line([str(folder)])
    print(printable(f"Wrote {folder}. The strategy to edit is in {strategy}.\n"))
    if original == "learned":
        print(printable(f"  {python_command(folder / 'train.py')}"))
    print(printable(f"  upcard league {bot} greedy\n  upcard check {bot}"))
