"""A bot as one zip, to be submitted or sent to another machine."""

from __future__ import annotations

import hashlib
import io
import json
import re
import shlex
import tempfile
import zipfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from upcard_server.bots.archive import unpacked
from upcard_server.bots.blame import blaming
from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import cache_folder, own_writing
from upcard_server.bots.files import MAX_BYTES, find_manifest, folder_files
from upcard_server.bots.resolve import from_folder
from upcard_server.errors import InputError

_LABEL = "bot.zip"
_ODD_NAME = re.compile(r"^-|[\\\x7f\ud800-\udfff]")
"""What Python would take for an option, or a zip or TOML would not keep as it is."""


def pack(bot: Bot) -> bytes:
    """The files behind the bot's version. The same files always give the same bytes."""
    if bot.folder:
        paths = folder_files(bot.folder, bot.ignore, None if bot.build else bot.command)
        # It is needed even if it ignores itself.
        paths += filter(None, [find_manifest(bot.folder)])
        files = {path.relative_to(bot.folder): path.read_bytes() for path in paths}
    elif bot.script:
        files = {path.relative_to(bot.directory): path.read_bytes() for path in bot.own_files}
        name = "__main__.py" if _ODD_NAME.search(bot.script.name) else bot.script.name
        files[Path(name)] = files.pop(Path(bot.script.name))
        run = shlex.join(["python", name])
        files[Path("bot.toml")] = f"run = {json.dumps(run, ensure_ascii=False)}\n".encode()
    else:
        raise InputError(
            f"{bot.name} is a command, which only this machine can run. "
            "Put its files in a folder with a bot.toml."
        )
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, content in sorted(files.items()):
            # A ZipInfo of our own has no timestamp.
            archive.writestr(zipfile.ZipInfo(path.as_posix()), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def unpack(data: bytes, name: str, max_bytes: int = MAX_BYTES) -> Bot:
    """The bot in a zip from anybody. Raises `InputError`, which names no path of this machine."""
    with blaming(_LABEL), ExitStack() as held:
        with own_writing():
            file = held.enter_context(
                tempfile.NamedTemporaryFile(dir=cache_folder("zips"), suffix=".part")
            )
            file.write(data)
            file.flush()
        folder = unpacked(Path(file.name), _LABEL, max_bytes=max_bytes)
        bot = from_folder(folder, "bot", _LABEL, Path("/"))
    return replace(bot, name=name, source=f"bundle {hashlib.sha256(data).hexdigest()}")
