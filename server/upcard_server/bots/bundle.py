"""A bot as one zip, to be submitted or sent to another machine."""

from __future__ import annotations

import hashlib
import io
import json
import shlex
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

from upcard_server.bots.archive import needing_room, unpacked
from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import cache_folder
from upcard_server.bots.files import MAX_BYTES, folder_files
from upcard_server.bots.resolve import from_folder
from upcard_server.errors import InputError

_LABEL = "bot.zip"


def pack(bot: Bot) -> bytes:
    """The files behind the bot's version. The same files always give the same bytes."""
    if bot.folder:
        paths = folder_files(bot.folder, bot.ignore, None if bot.build else bot.command)
        files = {path.relative_to(bot.folder): path.read_bytes() for path in paths}
    elif bot.own_python and bot.watched:
        files = {path.relative_to(bot.directory): path.read_bytes() for path in bot.watched}
        run = shlex.join(["python", Path(shlex.split(bot.command)[-1]).name])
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
    with (
        needing_room(),
        tempfile.NamedTemporaryFile(dir=cache_folder("zips"), suffix=".part") as file,
    ):
        file.write(data)
        file.flush()
        folder = unpacked(Path(file.name), _LABEL, max_bytes=max_bytes)
    bot = from_folder(folder, "bot", _LABEL, Path("/"))
    return replace(bot, name=name, source=f"bundle {hashlib.sha256(data).hexdigest()}")
