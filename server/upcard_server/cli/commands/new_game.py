"""`upcard new-game`: write a working game to start from."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.process.system import shell_line
from upcard_server.cli.output import python_command
from upcard_server.cli.paths import with_home
from upcard_server.games.starter import write_game
from upcard_server.text import printable


def new_game(
    file: Annotated[Path, typer.Argument(metavar="FILE.py", help="A new file; it names the game.")],
) -> None:
    game = write_game(with_home(file))
    print(printable(f"Wrote the game {game.name} to {game.file}, and its test to {game.test}.\n"))
    league = shell_line(["upcard", "league", "random", "other=random", "--game", str(game.file)])
    print(printable(f"  {python_command(game.test)}\n  {league}\n  upcard replay 1"))
