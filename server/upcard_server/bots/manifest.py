"""Reads bot.toml."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path

from upcard_server.errors import InputError
from upcard_server.game_names import checked_games
from upcard_server.text import checked_name
from upcard_server.toml_files import TomlFile

MAX_COMMAND = 10_000


@dataclass(frozen=True)
class Manifest:
    """The keys of bot.toml."""

    name: str | None
    run: str
    build: str | None
    games: tuple[str, ...] | None
    ignore: tuple[str, ...]


def find_manifest(folder: Path) -> Path | None:
    """The folder's bot.toml, in whatever case."""
    return next((p for p in sorted(folder.iterdir()) if p.name.lower() == "bot.toml"), None)


def read_manifest(folder: Path, label: str) -> Manifest:
    """The folder's manifest. `label` is the folder as the user knows it."""
    path = find_manifest(folder)
    if path is None:
        raise InputError(
            f'{label}: there is no bot.toml. Add one with a line such as run = "python bot.py".'
        )
    file = TomlFile(path, ("name", "run", "build", "games", "ignore"), f"{label}/{path.name}")
    name, run, games = file.text("name"), _command(file, "run"), file.texts("games")
    if not run:
        raise file.error(
            '"run" is missing. Add the command that starts the bot, such as run = "python bot.py".'
        )
    return Manifest(
        name=None if name is None else checked_name(name, file.label),
        run=run,
        build=_command(file, "build"),
        games=None if games is None else checked_games(games, file.label),
        ignore=tuple(file.texts("ignore") or ()),
    )


def _command(file: TomlFile, key: str) -> str | None:
    words = file.texts(key) or [""]
    command = shlex.join(words) if file.is_list(key) and any(words) else words[0].strip()
    if len(command) > MAX_COMMAND:
        raise file.error(f'"{key}" is over {MAX_COMMAND:,} characters. Move it into a script.')
    return command or None
