"""Loads the bots that ship with Upcard into this process, by name."""

from __future__ import annotations

import builtins
import sys
import threading
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from upcard.client import Choose
from upcard.games import Move
from upcard.params import with_defaults
from upcard.turn import Turn

NAMES = ("random", "greedy", "search", "learned", "expert")

_importing = threading.RLock()


def as_choose(player: str | Choose) -> Choose:
    """The `choose` function of the shipped bot of this name. A function is returned as it is."""
    if callable(player):
        return player
    load(player)
    # Unlike the bot's own function, this can be pickled and sent to another process.
    return partial(_choose, player)


def _choose(name: str, turn: Turn) -> Move | str:
    move: Move | str = with_defaults(lambda: _bot(name).choose(turn))
    return move


def load(name: str) -> ModuleType:
    """A shipped bot's bot.py, as a module. It is run once in a process."""
    wanted = f"Give a choose function, or one of: {', '.join(NAMES)}"
    if not isinstance(name, str):
        raise TypeError(f"a {type(name).__name__} cannot play. {wanted}")
    if name not in NAMES:
        raise ValueError(f"there is no shipped bot {name[:60]!r}. {wanted}")
    return _bot(name)


@cache
def _bot(name: str) -> ModuleType:
    folder = folder_of(name)
    if not folder:
        raise ImportError(
            f'the files of "{name}" are not in this copy of the SDK. Install the full upcard '
            "package in its place, or give a choose function"
        )
    try:
        return with_defaults(lambda: _module(folder, "bot"))
    except ModuleNotFoundError as error:
        if error.name != "numpy":
            raise
        message = f'"{name}" needs NumPy. Install it: python -m pip install numpy'
        raise ModuleNotFoundError(message, name="numpy") from None


def folder_of(name: str) -> Path | None:
    """Where a shipped bot's files are, if they came with this SDK."""
    package = Path(__file__).resolve().parent
    if package.parent.name == "sdk":
        places = [package.parents[1]]
    else:
        places = [package / "data", package.parent / "upcard_server" / "data"]
    folders = (place / "sample_bots" / name for place in places)
    return next((folder for folder in folders if (folder / "bot.py").is_file()), None)


def _module(folder: Path, stem: str) -> ModuleType:
    """Run one of a bot's files, under a name that no other module has.

    A bot imports its other files by bare names such as `tactics`, which another bot or the user
    may have too. So it gets an `__import__` of its own, and `sys.path` is left alone. No bytecode
    is written, since the folder may be read-only, or be hashed for a league.
    """
    name, path = f"_upcard_{folder.name}_{stem}", folder / f"{stem}.py"
    with _importing:
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            own_builtins = {**vars(builtins), "__import__": partial(_import, folder)}
            vars(module).update(__file__=str(path), __builtins__=own_builtins)
            try:
                exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


def _import(
    folder: Path,
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Sequence[str] = (),
    level: int = 0,
) -> ModuleType:
    if not level and name in _stems(folder):
        return _module(folder, name)
    return __import__(name, globals, locals, fromlist, level)


@cache
def _stems(folder: Path) -> frozenset[str]:
    return frozenset(path.stem for path in folder.glob("*.py"))
