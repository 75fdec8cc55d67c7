"""Says exactly which rules a game's name stands for, in plain values that can be stored."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from upcard.games.options import Value


@dataclass(frozen=True)
class PluginVersion:
    """One version of a plug-in game. It holds no path, so nothing stored can name code to run."""

    kind: Literal["file", "package"]
    source: str
    """The file's name or the package's, to tell a user what to get."""
    version: str
    """A file's SHA-256, in hex, or a package's version."""


@dataclass(frozen=True)
class GameSpec:
    """A built-in game or a plug-in, perhaps with house rules. `games.loading` gives its rules."""

    name: str
    """What a league and its matches call it."""
    base: str
    """What bots know it as."""
    options: dict[str, Value] = field(default_factory=dict, hash=False)
    """Those that differ from the base game's."""
    plugin: PluginVersion | None = None

    @classmethod
    def built_in(cls, name: str) -> GameSpec:
        """The built-in game of this name, as it is."""
        return cls(name, name)

    def __str__(self) -> str:
        return self.name


def to_store(games: Iterable[GameSpec]) -> tuple[GameSpec, ...]:
    """Those of the games that their names alone do not describe."""
    return tuple(game for game in games if game != GameSpec.built_in(game.name))


def from_stored(names: Iterable[str], stored: Iterable[GameSpec]) -> tuple[GameSpec, ...]:
    """The reverse of `to_store`."""
    known = {game.name: game for game in stored}
    return tuple(known.get(name) or GameSpec.built_in(name) for name in names)
