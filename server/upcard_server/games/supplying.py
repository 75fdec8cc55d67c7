"""Takes the games that a user names for a league that exists already."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from upcard.plugins.loading import read_source, source_hash
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec, PluginVersion
from upcard_server.games.naming import named_games


def supplied(typed: Sequence[str] | None) -> tuple[GameSpec, ...]:
    """The games of `--game`, if any. From now on, those that are files are on this machine."""
    return named_games(typed, "--game") if typed else ()


def require_same(given: Iterable[GameSpec], stored: Sequence[GameSpec]) -> None:
    """Refuse a game that the league does not have, or has in another version."""
    for game in given:
        alike = [other for other in stored if other.base == game.base]
        if not alike:
            names = ", ".join(other.name for other in stored)
            raise InputError(f"--game: this league has no {game.base}, only {names}. Leave it out.")
        if all(version_of_rules(other) != version_of_rules(game) for other in alike):
            raise InputError(
                f"--game: this league has other rules for {game.base}: those of "
                f"{in_words(alike[0].plugin)}, and not of {in_words(game.plugin)}. "
                "Give the game as it was then."
            )


def version_of_rules(game: GameSpec) -> str | None:
    """None for a built-in game. A plug-in's name says too little: a file may be renamed."""
    return game.plugin.version if game.plugin else None


def in_words(plugin: PluginVersion | None) -> str:
    """Such as "mine.py, version 3f2a9c01b7de"."""
    if plugin is None:
        return "the built-in game"
    version = plugin.version[:12] if plugin.kind == "file" else plugin.version
    return f"{plugin.source}, version {version}"


def edited_files(stored: Iterable[GameSpec], folder: Path) -> list[str]:
    """The games' files that are in this folder with other contents. They are read, not run."""
    edited = []
    for plugin in dict.fromkeys(game.plugin for game in stored):
        if plugin and plugin.kind == "file":
            with suppress(ValueError):
                if source_hash(read_source(folder / Path(plugin.source).name)) != plugin.version:
                    edited.append(plugin.source)
    return edited
