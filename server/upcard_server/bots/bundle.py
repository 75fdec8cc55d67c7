"""A bot as one zip, to be submitted or sent to another machine."""

from __future__ import annotations

import hashlib
import io
import json
import re
import shlex
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from upcard.plugins.values import ANY
from upcard_server.bots.archive import unpacked
from upcard_server.bots.blame import blaming
from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import cache_folder, own_writing
from upcard_server.bots.file_names import in_order, original
from upcard_server.bots.files import (
    MAX_BYTES,
    find_manifest,
    folder_contents,
    folder_files,
    is_empty,
    link_problem,
    version_of,
)
from upcard_server.bots.resolve import from_folder
from upcard_server.bots.sandbox import sandboxed
from upcard_server.bots.script_data import script_data, travelling
from upcard_server.bots.scripts import script_files
from upcard_server.errors import InputError

_LABEL = "bot.zip"
_UNIX = 3
_PLAYS_ANY = b"upcard: plays any game"
"""A zip's comment. In a script's bot.toml, `games` would change its version, and the first release
would refuse it."""
_ODD_NAME = re.compile(r"^-|[\\\x7f\ud800-\udfff]")
"""What Python would take for an option, or a zip or TOML would not keep as it is."""


def pack(bot: Bot) -> bytes:
    """The files behind the bot's version. The same files always give the same bytes."""
    if bot.folder:
        contents = folder_contents(bot.folder, bot.ignore, None if bot.build else bot.command)
        # It is needed even if it ignores itself.
        paths = [*contents.files, *filter(None, [find_manifest(bot.folder)])]
        files = {path.relative_to(bot.folder): _content(path) for path in paths}
        empty = (p for p in contents.empty_folders if not link_problem([p], bot.folder))
        folders = [path.relative_to(bot.folder) for path in empty]
    elif bot.script:
        paths, written_to = script_bundle(bot, bot.script)
        files = {path.relative_to(bot.directory): _content(path) for path in paths}
        folders = [path.relative_to(bot.directory) for path in written_to]
        script = _as_script(bot.script.name, files.pop(Path(bot.script.name)))
        files |= {Path(name): content for name, content in script.items()}
    else:
        raise InputError(
            f"{bot.name} is a command, which only this machine can run. "
            "Put its files in a folder with a bot.toml."
        )
    members = [(path.as_posix(), files[path]) for path in in_order(files)]
    return _zipped(members, [path.as_posix() for path in folders], bot.games == (ANY,))


def pack_script(name: str, content: bytes) -> bytes:
    """What `pack` gives for a script of this name that has nothing beside it."""
    return _zipped(sorted(_as_script(name, content).items()), [], plays_any=True)


def pack_contents(files: Mapping[str, bytes]) -> bytes:
    """A zip of these files, by their paths. It is `unpack` that judges them."""
    return _zipped(sorted(files.items()), [], plays_any=False)


def _as_script(name: str, content: bytes) -> dict[str, bytes]:
    """The script, and a bot.toml that runs it."""
    name = "__main__.py" if _ODD_NAME.search(name) else name
    run = shlex.join(["python", original(name)])
    return {name: content, "bot.toml": f"run = {json.dumps(run, ensure_ascii=False)}\n".encode()}


def _zipped(files: Iterable[tuple[str, bytes]], folders: Iterable[str], plays_any: bool) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.comment = _PLAYS_ANY if plays_any else b""
        for name, content in files:
            archive.writestr(_header(name), content, zipfile.ZIP_DEFLATED)
        for name in folders:
            archive.writestr(_header(f"{name}/"), b"")
    return data.getvalue()


def _header(name: str) -> zipfile.ZipInfo:
    """It says nothing of when the zip was made, or on which system."""
    header = zipfile.ZipInfo(original(name))
    header.create_system = _UNIX
    return header


def script_bundle(bot: Bot, script: Path) -> tuple[list[Path], list[Path]]:
    """The files that go with a script to another machine, and the folders that it writes into."""
    if bot.sandbox:
        return bot.own_files, []
    modules = script_files(script)
    data = script_data(script, modules)
    files = {*modules, *(travelling(script, data, trusted=True) - bot.hidden)}
    return in_order(files), in_order(data.folders)


def as_submitted(bot: Bot) -> Bot:
    """The bot as a competition would get it: packed and unpacked. A command stays as it is."""
    if bot.problem or not (bot.folder or bot.script):
        return bot
    sent = packed(bot)[1]
    if bot.sandbox:
        sent = sandboxed(sent, bot.sandbox)
    # With the same files, its own folder serves, and keeps the last build to start from.
    return bot if sent.directory == bot.directory else sent


def packed(bot: Bot) -> tuple[bytes, Bot]:
    """The bundle, and what it unpacks to. Raises `InputError` if a folder does not arrive whole."""
    with blaming(bot.name):
        data = pack(bot)
    sent = unpack(data, bot.name)
    if bot.folder and sent.folder and sent.version != bot.version:
        files = folder_files(sent.folder, sent.ignore, None if sent.build else sent.command)
        if version_of(files, sent.folder, bot.salt) != bot.version:
            raise InputError("a zip does not keep one of its files' names. Use plainer ones.")
    return data, sent


def _content(path: Path) -> bytes:
    return b"" if is_empty(path) else path.read_bytes()


def unpack(data: bytes, name: str, max_bytes: int = MAX_BYTES) -> Bot:
    """The bot in a zip from anybody. Raises `InputError`, which names no path of this machine."""
    with blaming(_LABEL), ExitStack() as held:
        with own_writing():
            # Not a temporary file, which Windows lets nobody open a second time.
            scratch = tempfile.TemporaryDirectory(
                ".part", dir=cache_folder("zips"), ignore_cleanup_errors=True
            )
            file = Path(held.enter_context(scratch), _LABEL)
            file.write_bytes(data)
        folder = unpacked(file, _LABEL, max_bytes=max_bytes)
        bot = from_folder(folder, "bot", _LABEL, Path("/"))
    if bot.games is None and data.endswith(_PLAYS_ANY):
        bot = replace(bot, games=(ANY,))
    return replace(bot, name=name, source=f"bundle {hashlib.sha256(data).hexdigest()}")
