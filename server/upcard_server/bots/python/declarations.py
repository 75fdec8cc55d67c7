"""Finds the packages that a bot declares in its script, requirements.txt or pyproject.toml."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from packaging.utils import canonicalize_name

from upcard_server.bots.blame import NoRoom, blaming
from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import is_made
from upcard_server.bots.file_names import in_order
from upcard_server.bots.process.system import split_command
from upcard_server.bots.python.requirements import Requirements, file_text, inside
from upcard_server.errors import InputError

MAX_TOML = 100_000
"""Characters of a pyproject.toml, and those at a script's start in which its metadata must lie."""
_MAX_DOTS = 200
"""On one line. tomllib's memory grows with the square of a dotted key's length."""
_OPENING, _CLOSING = "# /// script", "# ///"


def requirements_of(bot: Bot) -> Requirements | None:
    """What the bot declares, if anything. A file that cannot be read gives a `problem`."""
    if bot.folder:
        # Once it has its copy, its author may go on editing the folder.
        folder = bot.directory if is_made(bot.directory) else bot.folder
        # An evicted folder comes back, so what it lacks now must not be remembered.
        return _declared(bot, folder) if folder.is_dir() else None
    return _declared(bot, bot.directory) if bot.script else None


@lru_cache(maxsize=64)
def _declared(bot: Bot, folder: Path) -> Requirements | None:
    found = Requirements("its requirements", folder)
    try:
        with blaming("its requirements"):
            _read(bot, found)
    except NoRoom:
        raise
    except InputError as error:
        found.problem = str(error)
    return found if found.packages or found.urls or found.paths or found.problem else None


def _read(bot: Bot, found: Requirements) -> None:
    script = bot.script or _script_of(bot.command, found.folder)
    if script and (metadata := _inline_metadata(script)):
        found.file = script.name
        table = _toml(metadata, found.file)
        _add_dependencies(found, table.get("dependencies"), table, script.parent)
        return
    places = [found.folder, *([script.parent] if script else [])]
    listed = _file_named("requirements.txt", places, bot)
    if listed:
        found.file = listed.name
        found.read(listed)
    if (not listed or found.itself) and (project := _file_named("pyproject.toml", places, bot)):
        found.file = project.name
        _add_project(found, _toml(file_text(project, found.folder), found.file), project.parent)


def _script_of(command: str, folder: Path) -> Path | None:
    with suppress(ValueError):
        for word in split_command(command):
            if word.endswith(".py") and (path := inside(folder / word, folder)):
                return folder / path
    return None


def _file_named(name: str, places: list[Path], bot: Bot) -> Path | None:
    """A script has only the files that go with it to a worker or a competition."""
    files = (
        bot.own_files if bot.script else (p for place in places for p in in_order(place.glob("*")))
    )
    return next((p for p in files if p.name.lower() == name and p.parent in places), None)


def _inline_metadata(script: Path) -> str:
    """The TOML in a PEP 723 block."""
    if not script.is_file():
        return ""
    with script.open(encoding="utf-8-sig", errors="replace") as file:
        lines = [line.rstrip() for line in file.read(MAX_TOML).split("\n")]
    if _OPENING not in lines:
        return ""
    block = list(takewhile(lambda line: line[:1] == "#", lines[lines.index(_OPENING) + 1 :]))
    if _CLOSING not in block:
        raise InputError(f'{script.name}: "{_OPENING}" has no end. Add the line "{_CLOSING}".')
    return "\n".join(line[1:] for line in block[: block.index(_CLOSING)])


def _toml(text: str, label: str) -> Mapping[str, object]:
    if len(text) > MAX_TOML or any(line.count(".") > _MAX_DOTS for line in text.split("\n")):
        raise InputError(f"{label} is too long. List the packages in a requirements.txt instead.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{label}: not valid TOML: {error}. Write it as dependencies = ["numpy"].'
        ) from None


def _add_project(found: Requirements, table: Mapping[str, object], base: Path) -> None:
    match table:
        case {"project": {"dependencies": listed}}:
            _add_dependencies(found, listed, table, base)
        case {"tool": {"poetry": {"dependencies": dict(poetry)}}}:
            _add_dependencies(found, list(_poetry_lines(poetry)), table, base)


def _add_dependencies(
    found: Requirements, listed: object, table: Mapping[str, object], base: Path
) -> None:
    if not isinstance(listed, list | None):
        raise InputError(f'{found.file}: write a list, as dependencies = ["numpy"].')
    sources = {}
    match table:
        case {"tool": {"uv": {"sources": dict(named)}}}:
            sources = {canonicalize_name(name): source for name, source in named.items()}
    for line in map(str, listed or ()):
        name = canonicalize_name(re.split(r"[^\w.-]", line.strip(), maxsplit=1)[0])
        found.add(_located(name, sources.get(name)) or line, base)
    match table:
        case {"tool": {"uv": {"index": list(indexes)}}}:
            for index in indexes:
                found.add(f"--extra-index-url {index['url']}", base)


def _located(name: str, source: object) -> str | None:
    """The line for a package that uv's or Poetry's table does not take from an index."""
    match source:
        case {"git": str(url), **rest}:
            revision = next((f"@{rest[k]}" for k in ("rev", "tag", "branch") if k in rest), "")
            folder = f"#subdirectory={rest['subdirectory']}" if "subdirectory" in rest else ""
            return f"{name} @ git+{url.removeprefix('git+')}{revision}{folder}"
        case {"url": str(url)}:
            return f"{name} @ {url}"
        case {"path": str(path)}:
            return f"{name} @ file:{path.replace(' ', '%20')}"
        case {"workspace": True}:
            return "."
    return None


def _poetry_lines(dependencies: Mapping[str, object]) -> Iterator[str]:
    for name, wanted in dependencies.items():
        match wanted:
            case {"optional": True}:
                pass
            case str(version) | {"version": str(version)}:
                yield name + _poetry_range(version.strip())
            case _:
                yield _located(name, wanted) or name


def _poetry_range(version: str) -> str:
    """Poetry's ^1.2 and ~1.2, as pip writes them."""
    if short := re.fullmatch(r"([\^~])\s*(\d+(?:\.\d+)*)", version):
        parts = short[2].split(".")
        first = next((n for n, part in enumerate(parts) if int(part)), len(parts))
        return f">={short[2]},=={'.'.join(parts[: first + 1 if short[1] == '^' else 2])}.*"
    return f"=={version}" if version[:1].isdigit() else version.strip("*")
