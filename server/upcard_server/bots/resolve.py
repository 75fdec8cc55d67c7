"""From what a user types for BOT to a `Bot`."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from upcard_server.bots.archive import unpacked
from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import cache_folder
from upcard_server.bots.files import command_files, folder_files, script_files, version_of
from upcard_server.bots.manifest import read_manifest
from upcard_server.errors import InputError
from upcard_server.shipped import shipped
from upcard_server.text import checked_name

SHIPPED = ("random", "greedy", "search")


def resolve(typed: str, origin: Path) -> Bot:
    """The bot that `typed` names, with paths taken from `origin`."""
    try:
        found = _by_path(typed, origin)
        if found:
            return found
        name, equals, rest = typed.partition("=")
        if not equals:
            raise InputError(
                f"{typed}: no such bot. Give a .py file, a folder or zip with a bot.toml, "
                f'"NAME=COMMAND", or one of: {", ".join(SHIPPED)}.'
            )
        name, rest = checked_name(name, typed[:80]), rest.strip()
        found = _by_path(rest, origin, or_command=True) or _command(name, rest, origin)
        return replace(found, name=name, source=typed)
    except OSError as error:
        path = error.filename or typed
        raise InputError(f"{path}: {error.strerror}. Check that you can read it.") from None


def _by_path(typed: str, origin: Path, or_command: bool = False) -> Bot | None:
    if typed in SHIPPED:
        return from_folder(shipped("sample_bots") / typed, typed, typed, origin)
    path = Path(os.path.normpath(origin / os.path.expanduser(typed)))  # noqa: PTH111 (never raises)
    if not typed or not os.path.exists(path):  # noqa: PTH110 (false for an overlong name)
        if or_command and re.fullmatch(r"\S+\.(py|zip)", typed):
            raise InputError(f"{typed}: no such file. Check the path.")
        return None
    if path.name.lower() == "bot.toml":
        return from_folder(path.parent, path.parent.name, typed, origin)
    if path.is_dir():
        return from_folder(path, path.name, typed, origin)
    if path.suffix.lower() == ".zip":
        return from_folder(unpacked(path, typed), path.stem, typed, origin)
    if path.suffix.lower() == ".py":
        return _script(path, typed, origin)
    if or_command:
        return None
    raise InputError(
        f'{typed}: not a .py file, a folder or a zip. To run it as a program, write "NAME=COMMAND".'
    )


def from_folder(folder: Path, default_name: str, typed: str, origin: Path) -> Bot:
    """The bot in a folder with a bot.toml."""
    manifest = read_manifest(folder, typed.rstrip("/").removesuffix("/bot.toml"))
    files = folder_files(folder, manifest.ignore, None if manifest.build else manifest.run)
    version = version_of(files, folder)
    return Bot(
        name=manifest.name or checked_name(default_name, typed),
        version=version,
        source=typed,
        origin=origin,
        command=manifest.run,
        directory=cache_folder("bots") / version[:32],
        games=manifest.games,
        folder=folder,
        build=manifest.build,
    )


def _script(path: Path, typed: str, origin: Path) -> Bot:
    files = tuple(script_files(path))
    return Bot(
        name=checked_name(path.stem, typed),
        version=version_of(files, path.parent),
        source=typed,
        origin=origin,
        command=f"python {shlex.quote(str(path))}",
        directory=path.parent,
        watched=files,
    )


def _command(name: str, command: str, origin: Path) -> Bot:
    if not command:
        raise InputError(f'{name}=: the command is missing. Write it as "{name}=python bot.py".')
    files = tuple(command_files(command, origin))
    version = version_of(files, origin, salt=command)
    return Bot(
        name,
        version,
        command,
        origin,
        command,
        origin,
        watched=files,
        salt=command,
        own_python=False,
    )
