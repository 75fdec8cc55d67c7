"""Which files make up a bot, and their hash, which is its version."""

from __future__ import annotations

import ast
import hashlib
import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from upcard_server.errors import InputError

MAX_FILES = 10_000
MAX_BYTES = 500_000_000

_LITTER = (".git", ".hg", "__pycache__", ".*_cache", "__MACOSX", ".DS_Store", ".idea", ".vscode")
_SCRATCH = ("*.log", "*.pyc", "*.swp", "*~", "upcard.db*")
PRODUCTS = ("node_modules", "target", "build", "dist", ".venv", "venv", ".gradle")
"""Where builds usually put their products. Only the top of a bot's folder is looked at."""

_CODE = {".py", ".js", ".mjs", ".cjs", ".ts", ".jar", ".sh", ".rb", ".pl", ".php", ".go", ".dll"}
_LIBRARIES = sys.stdlib_module_names | {"upcard", "grpc", "google"}
"""A file beside a script never stands in for one of these."""


def folder_files(folder: Path, ignore: Sequence[str], run: str | None) -> list[Path]:
    """The files that count toward the version, sorted.

    `run` is the command of a bot that has no build: what it names counts, wherever it lies.
    """
    files = {path for path in command_files(run or "", folder) if path.is_relative_to(folder)}
    size = 0
    for path in _walk(folder, ignore):
        files.add(path)
        size += path.stat().st_size
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise InputError(
                f"{folder}: a bot may have at most {MAX_FILES:,} files and {MAX_BYTES // 10**6} MB."
                ' List what it does not need in bot.toml, as ignore = ["data"].'
            )
    return sorted(files)


def _walk(folder: Path, ignore: Sequence[str]) -> Iterator[Path]:
    def wanted(path: Path) -> bool:
        relative = path.relative_to(folder).as_posix()
        return relative not in PRODUCTS and not any(
            fnmatch(path.name, pattern) or fnmatch(relative, pattern.strip("/"))
            for pattern in (*_LITTER, *_SCRATCH, *ignore)
        )

    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if wanted(Path(parent, name))]
        paths = (Path(parent, name) for name in names)
        yield from (path for path in paths if wanted(path) and path.is_file())


def products_stamp(folder: Path) -> str:
    """Changes when the folder's build products do. Empty if it has none."""
    facts = []
    for product in PRODUCTS:
        for parent, folders, names in os.walk(folder / product):
            folders[:] = [name for name in folders if name != "__pycache__"]
            for path in (Path(parent, name) for name in names):
                status = path.lstat()
                facts.append((str(path.relative_to(folder)), status.st_size, status.st_mtime_ns))
    return hashlib.sha256(ascii(sorted(facts)).encode()).hexdigest()[:16] if facts else ""


def command_files(command: str, directory: Path) -> list[Path]:
    """The programs and scripts that a command names by their paths."""
    try:
        words = shlex.split(command)
    except ValueError:
        return []
    paths = [Path(os.path.normpath(directory / word)) for word in words if len(word) < 255]
    return [p for p in paths if p.is_file() and (p.suffix in _CODE or os.access(p, os.X_OK))]


def script_files(script: Path) -> list[Path]:
    """A Python file, and the modules beside it that it imports, directly or not."""
    found, todo = {script}, [script]
    while todo:
        for name in set(_imports(todo.pop())) - _LIBRARIES:
            module, package = script.parent / f"{name}.py", script.parent / name
            files = list(package.rglob("*.py")) if (package / "__init__.py").is_file() else [module]
            todo += [path for path in files if path not in found and path.is_file()]
            found.update(todo)
    return sorted(found)


def hides_a_library(folder: Path) -> bool:
    """Whether a script that is run from here would import, say, somebody's random.py."""
    return any(
        path.suffix == ".py" or os.access(path / "__init__.py", os.R_OK)
        for path in folder.iterdir()
        if path.name.removesuffix(".py") in _LIBRARIES
    )


def _imports(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # The bot will say so itself, when it fails to start.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def version_of(files: Iterable[Path], base: Path, salt: str = "") -> str:
    """A hash of the files' contents and of their paths from `base`."""
    total = hashlib.sha256(os.fsencode(salt))
    for path in files:
        total.update(b"\0" + os.fsencode(os.path.relpath(path, base)) + b"\0")
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
