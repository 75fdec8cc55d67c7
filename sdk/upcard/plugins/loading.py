"""Finds the game that a text names: built in, installed, in a file, or one of OpenSpiel's."""

from __future__ import annotations

import ast
import hashlib
import inspect
import os
import re
import sys
from functools import cache, lru_cache
from importlib.util import decode_source, find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from upcard.games import GAMES
from upcard.games.base import AnyGame, Game
from upcard.games.options import house_rule, nearest, parse_options
from upcard.plugins import values
from upcard.plugins.faults import Blaming, Broken
from upcard.plugins.plugin import Plugin, name_of

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "upcard.games"
OPENSPIEL = "openspiel:"
MAX_FILE_BYTES = 1_000_000

_FILE = re.compile(r"(.*\.py)(?::(.*))?", re.IGNORECASE | re.DOTALL)
_NAMED = re.compile(rf"((?:{OPENSPIEL})?[^:]*):?(.*)", re.IGNORECASE | re.DOTALL)

_SPIEL_STYLE = re.compile(rf"({OPENSPIEL}\w+)\((.*)\)", re.IGNORECASE | re.DOTALL)


class UnknownGame(ValueError):
    """No game of that name is built in or installed."""


class Typed(NamedTuple):
    """The parts of a text such as "66:target=11" or "./mine.py"."""

    base: str
    is_file: bool
    options: dict[str, str]


class Installed(NamedTuple):
    """A game, and the package that it comes from."""

    game: Plugin
    package: str
    version: str


def names_a_file(text: str) -> bool:
    """Whether the text is a .py file's path, with or without options."""
    return bool(_FILE.fullmatch(text.strip()))


def parse_game(text: str) -> Typed:
    """The parts. Raises `ValueError` if the options cannot be read."""
    file = _FILE.fullmatch(text.strip())
    found = file or _SPIEL_STYLE.fullmatch(text.strip()) or _NAMED.fullmatch(text.strip())
    assert found
    base = found[1] if file else found[1].strip().lower()
    return Typed(base, bool(file), parse_options(found[2] or ""))


def load_game(game: str | os.PathLike[str] | AnyGame | type[AnyGame]) -> AnyGame:
    """The game, ready to play. Raises `ValueError` if there is none, or `GameError`."""
    if isinstance(game, str | os.PathLike):
        typed = parse_game(os.fspath(game))
        if typed.is_file:
            path = Path(typed.base).expanduser()
            return house_rule(from_source(read_source(path), str(path)), typed.options)
        return house_rule(GAMES.get(typed.base) or installed(typed.base).game, typed.options)
    if type(game) in (Plugin, *map(type, GAMES.values())):
        assert isinstance(game, Game)
        return game
    return _plugin(game)


def read_source(path: Path) -> str:
    """A game's file as text, which is the same whichever line ends it was saved with."""
    if not path.is_file():
        raise ValueError(f"{path}: no such file. `upcard new-game {path.name}` starts one")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) <= MAX_FILE_BYTES:
            return decode_source(data)
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}. Check its permissions") from None
    except (SyntaxError, UnicodeError):
        raise ValueError(f"{path}: Python cannot read it as text. Save it as UTF-8") from None
    raise ValueError(f"{path}: it has over {MAX_FILE_BYTES:,} bytes. Make it a package")


def source_hash(source: str) -> str:
    """The version of a game in a file."""
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()


@lru_cache(32)
def from_source(source: str, path: str) -> Plugin:
    """Run a game's file, and give the one game that it defines."""
    module = ModuleType(f"upcard_game_{source_hash(source)[:16]}")
    module.__file__ = path
    # Dataclasses, `copy` and `pickle` look a class's module up here.
    sys.modules[module.__name__] = module
    with Blaming(Path(path).name):
        tree = ast.parse(source, path)
        _refuse_files_beside(tree, Path(path).resolve().parent)
        exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
        found = {
            kind
            for kind in vars(module).values()
            if isinstance(kind, type) and issubclass(kind, Game)
            if kind.__module__ == module.__name__
        }
        games = [kind for kind in found if not found & {*kind.__subclasses__()}]
        if len(games) != 1:
            raise Broken(f"it must define one subclass of upcard.Game, and has {len(games)}")
    return _plugin(games[0])


def _refuse_files_beside(tree: ast.Module, folder: Path) -> None:
    """A test beside the game could import them, but no league can, and they have no version."""
    names = [
        alias.name for node in tree.body if isinstance(node, ast.Import) for alias in node.names
    ]
    names += [node.module for node in tree.body if isinstance(node, ast.ImportFrom) and node.module]
    for name in (name.partition(".")[0] for name in names):
        for file in (folder / f"{name}.py", folder / name / "__init__.py"):
            if name == "upcard" or not file.is_file():
                continue
            spec = find_spec(name)
            if spec is None or Path(spec.origin or "").resolve() == file.resolve():
                raise Broken(
                    f"it imports {name}, which lies beside it, but a game is one file. "
                    "Move that code into the game's file, or make a package"
                )


def _plugin(game: Any) -> Plugin:
    with Blaming(name_of(game)):
        if inspect.isabstract(game):
            raise Broken("add deal(self, deck, dealer), which returns the state")
        own = game() if isinstance(game, type) else game
        if not isinstance(own, Game):
            raise Broken(f"{own!r:.60} is no upcard.Game")
        if not values.NAME.fullmatch(name_of(own)) or name_of(own) in (*GAMES, values.ANY):
            raise Broken(f"give it a name that no built-in game has, in {values.NAME_RULE}")
    return Plugin(own)


def entry_points_by_name() -> dict[str, EntryPoint]:
    """The games that installed packages offer. None of them is imported."""
    # Imported late, since it slows the start of every worker.
    from importlib.metadata import entry_points

    offered = {point.name.lower(): point for point in entry_points(group=GROUP)}
    return {name: offered[name] for name in sorted(offered) if name not in GAMES}


@cache
def installed(name: str) -> Installed:
    """The game of this name in an installed package. Raises `UnknownGame`."""
    if name.startswith(OPENSPIEL):
        from upcard.plugins import openspiel

        return openspiel.installed(name.removeprefix(OPENSPIEL))
    points = entry_points_by_name()
    if name not in points:
        from upcard.plugins import openspiel

        if openspiel.has_game(name.partition("(")[0]):
            raise UnknownGame(f'no game is called "{name[:60]}". Write {OPENSPIEL} before it')
        raise UnknownGame(f'no game is called "{name[:60]}". {nearest(name, [*GAMES, *points])}')
    point, blaming = points[name], Blaming(name)
    with blaming:
        own = point.load()
    game = _plugin(own)
    if game.name != name:
        raise blaming.error(f'it calls itself "{game.name}". Give its entry point that name too')
    assert point.dist
    return Installed(game, point.dist.name, point.dist.version)


@cache
def imported(name: str) -> Plugin:
    """The game of this name among the classes that this process has defined, or else installed."""
    kinds: list[type[AnyGame]] = [Game]  # type: ignore[type-abstract]
    for kind in kinds:
        kinds += kind.__subclasses__()
    if named := [kind for kind in kinds if name_of(kind) == name]:
        return _plugin(named[-1])
    try:
        return installed(name).game
    except UnknownGame:
        raise UnknownGame(
            f"this bot does not have the rules of {name}. Put the game's file beside it, and "
            "import that"
        ) from None
