"""Writes a working game, and its test, for an author to start from."""

from __future__ import annotations

import json
import keyword
import re
import sys
import unicodedata
from pathlib import Path
from typing import NamedTuple

from upcard.games import GAMES
from upcard.plugins import values
from upcard_server.errors import InputError
from upcard_server.shipped import shipped

_TEST = '''"""Run this with python, or with pytest."""

from pathlib import Path

from upcard.testing import check_game


def test_the_game_ends_replays_and_keeps_its_secrets():
    check_game(Path(__file__).with_name({file}))


if __name__ == "__main__":
    test_the_game_ends_replays_and_keeps_its_secrets()
    print("The game has passed.")
'''
_IMPORTED = {"upcard", "grpc", "google", "pytest", *sys.stdlib_module_names}
_IN_THE_TEMPLATE = {"Any", "Sequence", "View"}


class NewGame(NamedTuple):
    """What has been written."""

    name: str
    file: Path
    test: Path


def write_game(path: Path) -> NewGame:
    """Write the game, named after its file, and a test beside it. Nothing is overwritten."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a new file, such as {path / 'mine.py'}.")
    if path.suffix.lower() not in ("", ".py"):
        raise InputError(f"{path}: a game is a Python file. End its name with .py.")
    file = path.with_suffix(".py")
    name = _name(file)
    test = file.with_name(f"test_{name.replace('-', '_')}.py")
    for taken in (file, test):
        if taken.exists() or taken.is_symlink():
            raise InputError(f"{taken} exists already. Choose another name, or move it away.")
    source = (shipped("sample_games") / "template.py").read_text(encoding="utf-8")
    source = source.replace("Template", _class_name(name)).replace('"template"', f'"{name}"')
    file.parent.mkdir(parents=True, exist_ok=True)
    quoted = json.dumps(file.name, ensure_ascii=False)
    for target, text in ((file, source), (test, _TEST.format(file=quoted))):
        with target.open("x", encoding="utf-8", errors="backslashreplace") as opened:
            opened.write(text)
    return NewGame(name, file, test)


def _name(file: Path) -> str:
    plain = unicodedata.normalize("NFKD", file.stem.casefold()).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9_-]+", "-", plain).strip("-_")[:40]
    if not values.NAME.fullmatch(name):
        problem = "a game's name needs some of a-z or 0-9"
    elif name in (*GAMES, values.ANY):
        problem = f'Upcard uses the name "{name}" already'
    elif file.stem.lower() in _IMPORTED:
        problem = f'the file would hide the module "{file.stem.lower()}" from programs beside it'
    else:
        return name
    raise InputError(f"{file}: {problem}. Choose another name, such as mine.py.")


def _class_name(name: str) -> str:
    word = "".join(part.capitalize() for part in re.split("[-_]", name))
    usable = word.isidentifier() and not keyword.iskeyword(word) and word not in _IN_THE_TEMPLATE
    return word if usable else f"Game{word}"
