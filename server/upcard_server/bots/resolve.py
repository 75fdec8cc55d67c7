"""From what a user types for BOT to a `Bot`."""

from __future__ import annotations

import difflib
import hashlib
import os
import re
import shlex
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from upcard.plugins.values import ANY
from upcard.shipped import NAMES
from upcard_server.bots.archive import archive_stem, is_archive, unpacked
from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import cache_folder
from upcard_server.bots.file_names import in_order
from upcard_server.bots.files import (
    MAX_BYTES,
    Omission,
    command_files,
    find_manifest,
    folder_contents,
    local_folders,
    stamp_of,
    version_of,
)
from upcard_server.bots.manifest import read_manifest
from upcard_server.bots.script_data import script_data
from upcard_server.bots.scripts import hides_a_library, script_files
from upcard_server.bots.typed_paths import expanded, located, with_slashes
from upcard_server.errors import InputError
from upcard_server.shipped import YARDSTICKS, names_shipped, shipped
from upcard_server.text import checked_name

_RANDOM = "878405d871be5c4d324e9320119d5925b04af00936f22df11ae402a49ac50298"
"""The version of the shipped `random`, which plays any game, but whose bot.toml is frozen."""

# Python puts a script's folder first on the path. This runs the script with its folder last.
_FOLDER_LAST = (
    "import os, runpy, sys; del sys.argv[0]; sys.path.append(os.path.dirname(sys.argv[0])); "
    'runpy.run_path(sys.argv[0], run_name="__main__")'
)


def resolve(typed: str, origin: Path) -> Bot:
    """The bot that `typed` names, with paths taken from `origin`."""
    try:
        typed, *more = expanded([typed], origin)
        if more:
            raise InputError(f"{typed} and {more[0]} both match, where one bot is wanted. Name it.")
        found = _by_path(typed, origin)
        if found:
            return found
        name, equals, rest = typed.partition("=")
        if not equals:
            raise InputError(f"{typed}: no such bot. {_advice(typed, origin)}")
        name, rest = checked_name(name, typed[:80]), rest.strip()
        if (slashed := with_slashes(rest, origin)) != rest:
            path_found = _by_path(slashed, origin, or_command=True)
            if path_found:
                return replace(path_found, name=name, source=f"{name}={slashed}")
        found = _by_path(rest, origin, or_command=True) or _command(name, rest, origin)
        return replace(found, name=name, source=typed)
    except OSError as error:
        path = error.filename or typed
        raise InputError(f"{path}: {error.strerror}. Check that you can read it.") from None


def _advice(typed: str, origin: Path) -> str:
    parent = os.path.dirname(typed.rstrip("/"))  # noqa: PTH120 (as typed, for the message)
    try:
        paths = [p for p in (origin / parent).iterdir() if p.suffix in (".py", ".zip", "")]
    except (OSError, ValueError):
        paths = []
    known = [*NAMES, *(os.path.join(parent, path.name) for path in paths)]  # noqa: PTH118
    for near in difflib.get_close_matches(typed, known, n=1, cutoff=0.75):
        return f'Did you mean "{near}"?'
    return f'Give a .py file, a folder, a zip, "NAME=COMMAND", or one of: {", ".join(NAMES)}.'


def archive_of(bot: Bot) -> Path | None:
    """The zip that a bot came out of, if it is still where the user said."""
    if (bot.folder or bot.directory).is_relative_to(cache_folder("zips")):
        for typed in (bot.source, bot.source.partition("=")[2].strip()):
            path = located(typed, bot.origin)
            if found := next(filter(os.path.isfile, (path, *path.parents)), None):
                return found
    return None


def shadowing_warning(typed: str, origin: Path) -> str | None:
    """A remark, if `typed` names a shipped bot although the user has a folder of that name."""
    folder = origin / typed
    if typed not in YARDSTICKS or not os.access(folder, os.R_OK) or not folder.is_dir():
        return None
    if not find_manifest(folder) or folder.samefile(shipped("sample_bots") / typed):
        return None
    return f'"{typed}" is the shipped bot. For your folder of that name, write ./{typed}'


def _by_path(typed: str, origin: Path, or_command: bool = False) -> Bot | None:
    if names_shipped(typed, origin):
        return from_folder(shipped("sample_bots") / typed, typed, typed, origin)
    path = Path(os.path.normpath(located(typed, origin)))
    if not typed or not os.path.exists(path):  # noqa: PTH110 (false for an overlong name)
        if or_command and re.fullmatch(r"\S+\.(py|zip)", typed):
            raise InputError(f"{typed}: no such file. Check the path.")
        return None
    if path.name.lower() == "bot.toml":
        return from_folder(path.parent, path.parent.name, typed, origin)
    if path.is_dir():
        return from_folder(path, path.name, typed, origin)
    if is_archive(path):
        return from_folder(unpacked(path, typed), archive_stem(path.name), typed, origin)
    if path.suffix.lower() == ".py":
        return from_script(path, checked_name(path.stem, typed), typed, origin)
    if or_command:
        return None
    raise InputError(
        f'{typed}: not a .py file, a folder or a zip. To run it as a program, write "NAME=COMMAND".'
    )


def from_folder(folder: Path, default_name: str, typed: str, origin: Path) -> Bot:
    """The bot in a folder with a bot.toml, or with one script that starts a bot."""
    label = typed.rstrip("/").removesuffix("/bot.toml")
    manifest = read_manifest(folder, label)
    run = None if manifest.build else manifest.run
    contents = folder_contents(folder, manifest.ignore, run, label)
    # Products that are too many to read are known by their sizes and times.
    salt = stamp_of(contents.omitted(Omission.TOO_LARGE), folder)
    version = version_of(contents.files, folder, salt)
    # Two bots of one version share a copy, unless something else in it differs.
    stamp = stamp_of(local_folders(contents, folder, run), folder)
    if find_manifest(folder) not in contents.files:
        stamp = hashlib.sha256(ascii((stamp, manifest.build)).encode()).hexdigest()[:16]
    if empty := [path.relative_to(folder).parts for path in contents.empty_folders]:
        stamp = hashlib.sha256(ascii((stamp, empty)).encode()).hexdigest()[:16]
    return Bot(
        name=manifest.name or checked_name(default_name, typed),
        version=version,
        source=typed,
        origin=origin,
        command=manifest.run,
        directory=cache_folder("bots") / (version[:32] + stamp),
        games=(ANY,) if version == _RANDOM else manifest.games,
        folder=folder,
        build=manifest.build,
        ignore=manifest.ignore,
        salt=salt,
    )


def from_script(
    path: Path, name: str, typed: str, origin: Path, rivals: Container[Path] = ()
) -> Bot:
    """The bot in a .py file, which runs in place. `rivals` are the other entries beside it."""
    modules = script_files(path)
    if sum(file.stat().st_size for file in modules) > MAX_BYTES:
        raise InputError(
            f"{typed}: a bot may have at most {MAX_BYTES // 10**6} MB, with what it imports. "
            "Leave more out."
        )
    data = script_data(path, modules)
    files = tuple(in_order({*modules, *data.counted}))
    hidden = set(modules).difference(script_files(path, rivals)) if rivals else set()
    if path in rivals:
        # Nothing says whose a loose file among the entries is.
        hidden |= data.counted | data.rewritten
    options = ["-P", "-c", _FOLDER_LAST] if hides_a_library(path.parent) else []
    return Bot(
        name=name,
        version=version_of(files, path.parent),
        source=typed,
        origin=origin,
        command=shlex.join(["python", *options, str(path)]),
        directory=path.parent,
        games=(ANY,),
        watched=files,
        script=path,
        hidden=frozenset(hidden),
    )


def _command(name: str, command: str, origin: Path) -> Bot:
    if not command:
        raise InputError(f'{name}=: the command is missing. Write it as "{name}=python bot.py".')
    files = tuple(command_files(command, origin))
    return Bot(
        name=name,
        version=version_of(files, origin, salt=command),
        source=command,
        origin=origin,
        command=command,
        directory=origin,
        games=(ANY,),
        watched=files,
        salt=command,
        own_python=False,
    )
