"""Which of this machine's files a sandboxed bot sees, as arguments for bubblewrap."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
from functools import cache
from pathlib import Path

import upcard
from upcard.shipped import NAMES, folder_of
from upcard_server.bots.blame import BotChanged
from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import cache_folder, making
from upcard_server.bots.files import version_of
from upcard_server.bots.python.host_packages import host_environment
from upcard_server.bots.sandbox.products import open_to_all
from upcard_server.limits import Limits

BOT_FOLDER = "/bot"
"""Where a bot's files are built and run. It is the same each time, since builds record paths."""

# Never a whole prefix: people keep projects in /usr/src, and databases beside a pyvenv.cfg.
_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_PYTHON_PARTS = ("bin", "lib", "lib64", "include", "pyvenv.cfg")
_ETC = ("alternatives", "ld.so.cache", "localtime")


@cache
def _shown() -> tuple[Path, ...]:
    pythons = (sys.base_prefix, os.path.realpath(sys.base_prefix), sys.prefix)
    wanted = [
        *(Path(prefix, part) for prefix in ("/usr", "/usr/local", "/") for part in _PARTS),
        *(Path("/etc", name) for name in _ETC),
        *(Path(prefix, part) for prefix in pythons for part in _PYTHON_PARTS),
        Path(upcard.__file__).parent,
        # For `upcard.play`. In a checkout they lie outside Python's folders.
        *filter(None, map(folder_of, NAMES)),
        *_links_to(Path(sys.executable)),
    ]
    shown: list[Path] = []
    for path in wanted:
        if path.exists() and not any(path.is_relative_to(other) for other in shown):
            shown.append(path)
    return tuple(shown)


def _links_to(program: Path) -> list[Path]:
    """Each name on the way to a program, which may lead through ~/.local/bin, say."""
    names = [program]
    while names[-1].is_symlink():
        names.append(Path(os.path.normpath(names[-1].parent / names[-1].readlink())))
    return names


def shown_folder(path: Path) -> Path | None:
    """The folder that would show this path to every bot, if there is one."""
    real = path.resolve()
    return next((shown for shown in _shown() if real.is_relative_to(shown.resolve())), None)


def system() -> list[str]:
    """Programs and libraries, Upcard's Python, the SDK and its shipped bots, all read-only."""
    arguments: list[str] = []
    for path in _shown():
        # Programs find their own files by following links, so /bin must stay one.
        if path.is_symlink() and (path.parent == Path("/") or path.is_file()):
            target = path.resolve()
            if any(target.is_relative_to(other) for other in _shown()):
                arguments += ["--symlink", str(target), str(path)]
                continue
        arguments += ["--ro-bind", str(path), str(path)]
    return arguments


def python_packages(limits: Limits) -> list[str]:
    """The host's packages, read-only, at the path that their programs have recorded."""
    folder = host_environment(limits)
    return ["--ro-bind", str(folder), str(folder)] if folder else []


def own_files(bot: Bot) -> list[str]:
    """The bot's folder, or else its own files alone, read-only."""
    if bot.folder or bot.script:
        folder = bot.directory if bot.folder else _script_folder(bot)
        return ["--ro-bind", str(folder), BOT_FOLDER, "--chdir", BOT_FOLDER]
    files = [path for path in bot.watched if not shown_folder(path)]
    arguments = ["--dir", str(bot.directory), "--chdir", str(bot.directory)]
    if not files:
        return arguments
    copies = _place_for(bot, files)
    with making(copies) as needed:
        for number, path in enumerate(files):
            copy = copies / str(number)
            if needed:
                shutil.copyfile(path, copy)
                copy.chmod(0o755)
            arguments += ["--ro-bind", str(copy), os.path.normpath(path)]
        if needed:
            _require_version(bot)
    return arguments


def _script_folder(bot: Bot) -> Path:
    """One folder for a script and its modules: bubblewrap takes only so many mounts."""
    files = bot.own_files
    folder = _place_for(bot, files)
    with making(folder) as needed:
        if needed:
            for path in files:
                copy = folder / path.relative_to(bot.directory)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
            _require_version(bot)
            open_to_all(folder)
    return folder


def _require_version(bot: Bot) -> None:
    """An edited file must not stay in the cache as a copy of the version that was entered."""
    if version_of(bot.watched, bot.directory, bot.salt) != bot.version:
        raise BotChanged(bot.name)


def _place_for(bot: Bot, files: list[Path]) -> Path:
    """Where their copies go. The sandbox's user may have no right to read the originals."""
    key = hashlib.sha256(repr((bot.version, files)).encode()).hexdigest()[:32]
    return cache_folder("sandboxed") / f"{'script' if bot.script else 'files'}-{key}"


def with_parents(arguments: list[str]) -> list[str]:
    """The same mounts, with folders above them that all can enter, as bubblewrap's own are not."""
    result: list[str] = []
    for position, word in enumerate(arguments):
        if word in ("--ro-bind", "--ro-bind-try", "--symlink"):
            result += ["--dir", str(Path(arguments[position + 2]).parent)]
        result.append(word)
    return result
