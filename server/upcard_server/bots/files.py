"""Which files make up a bot, and their hash, which is its version."""

from __future__ import annotations

import hashlib
import io
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate
from pathlib import Path

from upcard_server.errors import InputError

MAX_FILES = 10_000
MAX_FOLDERS = 20_000
MAX_BYTES = 500_000_000

_LITTER = (".git", ".hg", "__pycache__", ".*_cache", "__MACOSX", ".DS_Store", ".idea", ".vscode")
_SCRATCH = ("*.log", "*.pyc", "*.swp", "*~", "upcard.db*")
PRODUCTS = ("node_modules", "target", "build", "dist", ".venv", "venv", ".gradle")
"""Where builds usually put their products. Only the top of a bot's folder is looked at."""

_CODE = {".py", ".js", ".mjs", ".cjs", ".ts", ".jar", ".sh", ".rb", ".pl", ".php", ".go", ".dll"}


def find_manifest(folder: Path) -> Path | None:
    """The folder's bot.toml, in whatever case."""
    return next((p for p in sorted(folder.iterdir()) if p.name.lower() == "bot.toml"), None)


def folder_files(
    folder: Path, ignore: Sequence[str], run: str | None, label: str | None = None
) -> list[Path]:
    """The files that count toward the version, sorted. `label` is the folder as the user knows it.

    `run` is the command of a bot that has no build: what it names in the folder counts, even if it
    is ignored. What it names elsewhere is not looked at.
    """
    inside = (path for path in _named(run or "", folder) if path.is_relative_to(folder))
    files, folders, size = set(filter(_is_program, inside)), 0, 0
    for path in _walk(folder, ignore):
        if path.is_file():
            files.add(path)
            size += path.stat().st_size
        else:
            folders += 1
        if len(files) > MAX_FILES or size > MAX_BYTES or folders > MAX_FOLDERS:
            most = f"{MAX_FILES:,} files and {MAX_BYTES // 10**6} MB"
            if folders > MAX_FOLDERS:
                most = f"{MAX_FOLDERS:,} folders"
            raise InputError(
                f"{label or folder}: a bot may have at most {most}."
                ' List what it does not need in bot.toml, as ignore = ["data"].'
            )
    return sorted(files)


def _walk(folder: Path, ignore: Sequence[str]) -> Iterator[Path]:
    """Files and folders alike, since links can make a tree without end that has no file in it."""
    patterns = (*_LITTER, *_SCRATCH, *ignore)
    by_name, by_path = _any_of(patterns), _any_of(pattern.strip("/") for pattern in patterns)

    def wanted(path: Path) -> bool:
        relative = path.relative_to(folder).as_posix()
        return not (relative in PRODUCTS or by_name.match(path.name) or by_path.match(relative))

    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if wanted(Path(parent, name))]
        yield from filter(wanted, (Path(parent, name) for name in (*folders, *names)))


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)))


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
    """The programs and scripts that the user's own command names by their paths, anywhere."""
    return list(filter(_is_program, _named(command, directory)))


def _named(command: str, directory: Path) -> list[Path]:
    """Each word of a command as a path, worked out without a look at the disk."""
    try:
        words = shlex.split(command)
    except ValueError:
        return []
    return [Path(os.path.normpath(directory / word)) for word in words if len(word) < 255]


def _is_program(path: Path) -> bool:
    # Unlike Path's, this `isfile` is false for an overlong or a forbidden path too.
    return os.path.isfile(path) and (path.suffix in _CODE or os.access(path, os.X_OK))  # noqa: PTH113


def link_problem(files: Iterable[Path], folder: Path) -> str | None:
    """Why these files of a folder may not be copied into the sandbox, if there is a reason."""
    real = os.path.realpath(folder)
    for path in files:
        if not Path(os.path.realpath(path)).is_relative_to(real):
            return (
                f"{path.relative_to(folder)} is a link that leads outside the bot's folder. "
                "Put a copy there instead."
            )
    return None


def is_empty(path: Path) -> bool:
    """Such a file is never opened: it may be a link into /proc, where reading need not end."""
    return path.stat().st_size == 0


def version_of(files: Iterable[Path], base: Path, salt: str = "") -> str:
    """A hash of the files' contents and of their paths from `base`."""
    total = hashlib.sha256(os.fsencode(salt))
    for path in files:
        total.update(b"\0" + os.fsencode(os.path.relpath(path, base)) + b"\0")
        with io.BytesIO() if is_empty(path) else path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
