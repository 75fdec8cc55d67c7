"""`upcard new-game`: write a working game to start from."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.process.system import shell_line
from upcard_server.cli.paths import with_home
from upcard_server.games.starter import write_game
from upcard_server.text import printable


def new_game(
    file: Annotated[Path, typer.Argument(metavar="FILE.py", help="A new file; it names the game.")],
) -> None:
    game = write_game(with_home(file))
    print(printable(f"Wrote the game {game.name} to {game.file}, and its test to {game.test}.\n"))
    for words in (
        # This Python is sure to have Upcard, and the one on the PATH is not.
        [sys.executable, str(game.test)],
        ["upcard", "league", "random", "other=random", "--game", str(game.file)],
        ["upcard", "replay", "1"],
    ):
        print(printable(f"  {shell_line(words)}"))
