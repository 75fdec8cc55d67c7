"""Gets bots to other machines: a job names a bundle, and the database holds its files."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BotChanged, check_unchanged
from upcard_server.bots.bundle import pack, unpack
from upcard_server.bots.sandbox import sandboxed
from upcard_server.limits import Limits
from upcard_server.store.bundles import load_bundle, save_bundle
from upcard_server.store.database import Database
from upcard_server.workers.remote.messages import Json


class Sender:
    """Stores each version's files once."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._bundles: dict[str, str] = {}

    def describe(self, bot: Bot) -> Json:
        """What a `Receiver` needs. A bot that cannot start needs no files."""
        if bot.problem is not None:
            # PostgreSQL's jsonb takes neither NUL nor half a surrogate pair.
            problem = bot.problem.replace("\0", "?").encode(errors="replace").decode()
            return {"name": bot.name, "problem": problem}
        if bot.version not in self._bundles:
            self._bundles[bot.version] = save_bundle(self._db, _files(bot))
        limits = bot.sandbox and asdict(bot.sandbox)
        return {"name": bot.name, "bundle": self._bundles[bot.version], "limits": limits}


def _files(bot: Bot) -> bytes:
    try:
        data = pack(bot)
    except OSError:
        raise BotChanged(bot.name) from None
    if bot.folder is None:
        check_unchanged(bot)
    elif unpack(data, bot.name).version != bot.version:
        raise BotChanged(bot.name)
    return data


class Receiver:
    """Unpacks each bundle into this machine's cache, on first need."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._bots: dict[str, Bot] = {}

    def fetch(self, data: Json) -> Bot:
        """The bot that a `Sender` described, in its sandbox if it has one."""
        name = data["name"]
        if "problem" in data:
            return Bot(name, "", name, Path("/"), "false", Path("/"), problem=data["problem"])
        bot = self._bots.get(data["bundle"])
        if bot is None or not (bot.folder and bot.folder.is_dir()):
            bot = self._bots[data["bundle"]] = unpack(load_bundle(self._db, data["bundle"]), name)
        bot = replace(bot, name=name)
        return bot if data["limits"] is None else sandboxed(bot, Limits(**data["limits"]))
