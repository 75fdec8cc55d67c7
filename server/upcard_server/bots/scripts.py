"""Reads a Python file without running it: what it imports, and whether it is a bot."""

from __future__ import annotations

import ast
import os
import re
import sys
import unicodedata
from collections.abc import Container, Iterator
from pathlib import Path

from upcard_server.bots.files import is_empty

MAX_PARSED_BYTES = 100_000
"""A syntax tree takes up to 500 times the size of its source, so a larger file is only scanned."""
MAX_SCANNED = 16_000_000
"""The characters of a file that are looked at."""

_LIBRARIES = sys.stdlib_module_names | {"upcard", "grpc", "google"}
"""A file beside a script never stands in for one of these."""

_TOKEN = re.compile(
    r"""\#.* | (?P<quote>"{3}|'{3}|"|')
    | \b(?:from\b(?P<module>(?:[\w. \t]|\\\n){1,300}?))?
      \bimport\b(?P<names>(?:[\w., \t]|\\\n){0,5000})""",
    re.VERBOSE,
)
_STRING_PARTS = {quote: re.compile(rf"(?s)\\.|({quote})") for quote in ('"""', "'''", '"', "'")}
_TOP_LEVEL_START = re.compile(r"^(?:\w+\.)?(?:run|main)\(", re.MULTILINE)


def script_files(script: Path, without: Container[Path] = ()) -> list[Path]:
    """A Python file, and the modules beside it that it imports, directly or not.

    The files and packages in `without` are neither taken nor followed.
    """
    found, todo, seen = {script}, [script], set(_LIBRARIES)
    while todo:
        for name in _imports(todo.pop()):
            if name not in seen:
                seen.add(name)
                new = set(_module_files(script.parent / name, without)) - found
                found |= new
                todo += new
    return sorted(found)


def starts_a_bot(script: Path) -> bool:
    """Whether the file is meant to be run as a bot, and not only imported."""
    text = _text(script)
    guarded = all(word in text for word in ("upcard", "__main__", "run("))
    return guarded or _TOP_LEVEL_START.search(text) is not None


def hides_a_library(folder: Path) -> bool:
    """Whether a script that is run from here would import, say, somebody's random.py."""
    return any(
        path.suffix == ".py" or os.access(path / "__init__.py", os.R_OK)
        for path in folder.iterdir()
        if path.name.removesuffix(".py") in _LIBRARIES
    )


def _module_files(package: Path, without: Container[Path]) -> Iterator[Path]:
    # Unlike Path's, this `isfile` is false for an overlong name too.
    if os.path.isfile(package / "__init__.py"):  # noqa: PTH113
        if package not in without:
            yield from filter(os.path.isfile, package.rglob("*.py"))
    elif (module := Path(f"{package}.py")) not in without and os.path.isfile(module):  # noqa: PTH113
        yield module


def _imports(path: Path) -> Iterator[str]:
    try:
        if path.stat().st_size > MAX_PARSED_BYTES:
            yield from _scanned_imports(_text(path))
            return
        tree = ast.parse(b"" if is_empty(path) else path.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        # That is found out when the file is hashed, or when the bot fails to start.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _scanned_imports(text: str) -> Iterator[str]:
    """What the syntax tree would give. `tokenize` is too slow for a large table."""
    position = 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        if quote := token["quote"]:
            ends = (part.end() for part in _STRING_PARTS[quote].finditer(text, position) if part[1])
            position = next(ends, len(text))
        for dotted in (token["module"] or token["names"] or "").split(","):
            if name := re.match(r"[\s\\]*(\w+)", dotted):
                yield unicodedata.normalize("NFKC", name[1])


def _text(path: Path) -> str:
    try:
        if is_empty(path):
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_SCANNED)
    except OSError:
        return ""
