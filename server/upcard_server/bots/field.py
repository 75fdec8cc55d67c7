"""The bots that a command line names, where a folder may stand for all the bots in it."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.bots.files import script_files
from upcard_server.bots.manifest import find_manifest
from upcard_server.bots.resolve import SHIPPED, resolve
from upcard_server.errors import InputError
from upcard_server.text import MAX_NAME, printable

MAX_MEMBERS = 2000


def resolve_field(typed: Iterable[str], origin: Path) -> list[Bot]:
    """The bots, in the order given, and by file name within a folder."""
    field: list[Bot] = []
    for text in typed:
        members = [] if text in SHIPPED else _members(origin / text)
        field += _folder_of_bots(text, members, origin) if members else [resolve(text, origin)]
    return field


def resolve_or_excuse(source: str, origin: Path, name: str) -> Bot:
    """The bot, or if it is too broken to try, a stand-in that forfeits and says why."""
    try:
        return resolve(source, origin)
    except InputError as error:
        version = hashlib.sha256(printable(str(error)).encode()).hexdigest()
        return Bot(name, version, source, origin, "", origin, problem=printable(str(error)))


def _members(folder: Path) -> list[Path]:
    try:
        if find_manifest(folder):
            return []
        paths = sorted(p for p in folder.iterdir() if not p.name.startswith((".", "_", "test_")))
    except (OSError, ValueError):
        return []
    scripts = [path for path in paths if path.suffix.lower() == ".py" and path.is_file()]
    folders = [path for path in paths if path.is_dir()]
    zips = [path for path in paths if path.suffix.lower() == ".zip" and path.is_file()]
    if len(scripts + folders + zips) > MAX_MEMBERS:
        raise InputError(
            f"{folder}: a folder may hold at most {MAX_MEMBERS:,} bots. Split the field."
        )
    imported = {file for script in scripts for file in script_files(script) if file != script}
    folders = [path for path in folders if not (path / "__init__.py").exists()]
    bots = [*zips, *(script for script in scripts if script not in imported)]
    # Subfolders alone, none of them a bot, are more likely one bot's project without its bot.toml.
    if len(bots) < 2 and not zips and not any(find_manifest(path) for path in folders):
        return []
    return sorted(bots + folders)


def _folder_of_bots(typed: str, members: list[Path], origin: Path) -> list[Bot]:
    """One stranger's broken entry must not keep the others from playing."""
    labels = [printable(p.name if p.is_dir() else p.stem)[:MAX_NAME].strip() for p in members]
    bots = [
        resolve_or_excuse(f"{typed.rstrip('/')}/{path.name}", origin, label)
        for path, label in zip(members, labels, strict=True)
    ]
    # Entries made from one starter tend to keep its name.
    uses = Counter(bot.name for bot in bots)
    return [
        bot if uses[bot.name] == 1 else replace(bot, name=label)
        for bot, label in zip(bots, labels, strict=True)
    ]
