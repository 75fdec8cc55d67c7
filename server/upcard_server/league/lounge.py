"""The tables at which people play bots: who can be played, how many at once, and for how long."""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sqlmodel import col, select

from upcard.games import GAMES
from upcard_server.bots.bot import Bot
from upcard_server.bots.resolve import resolve
from upcard_server.errors import InputError
from upcard_server.league.exhibition import Exhibition
from upcard_server.store.database import Database
from upcard_server.store.tables import Entry, League

MAX_TABLES = 8
IDLE_SECONDS = 600
_MAX_STORED_BOTS = 50


class LoungeFull(Exception):
    """Every table is taken."""


class Opponent(NamedTuple):
    """A bot on offer. The browser names it by its key, never by a path or a command."""

    key: str
    name: str
    games: list[str]


class Lounge:
    """`stored` adds the bots of the latest leagues, as their files are now, to those given."""

    def __init__(
        self, db: Database, bots: Sequence[Bot], stored: bool, idle_seconds: float = IDLE_SECONDS
    ) -> None:
        self._db, self._stored, self._idle_seconds = db, stored, idle_seconds
        self._bots = {bot.name: bot for bot in bots}
        self._tables: dict[str, Exhibition] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._sweep, daemon=True).start()

    def opponents(self) -> list[Opponent]:
        """Who can be played."""
        given = [
            Opponent(name, name, [game for game in GAMES if bot.plays(game)])
            for name, bot in self._bots.items()
        ]
        return given + [Opponent(name, name, e.games) for name, e in self._entries().items()]

    def open(self, key: str, game: str) -> str:
        """Start a match. Gives the table's id, which nobody else can guess."""
        bot = self._bots.get(key) or self._stored_bot(key)
        if game not in GAMES or not bot.plays(game):
            raise InputError(f"{bot.name} does not play that game. Choose another.")
        with self._lock:
            # A finished table stays to be looked at, but only until its place is wanted.
            for table_id, table in list(self._tables.items()):
                if len(self._tables) >= MAX_TABLES and not table.playing:
                    del self._tables[table_id]
            if len(self._tables) >= MAX_TABLES or self._closed.is_set():
                raise LoungeFull
            table_id = secrets.token_urlsafe(16)
            self._tables[table_id] = Exhibition(bot, game)
        return table_id

    def table(self, table_id: str) -> Exhibition | None:
        """The table, unless it has expired."""
        return self._tables.get(table_id)

    def leave(self, table_id: str) -> None:
        """Close a table."""
        with self._lock:
            table = self._tables.pop(table_id, None)
        if table:
            table.close()

    def close(self) -> None:
        """Close every table."""
        self._closed.set()
        for table_id in list(self._tables):
            self.leave(table_id)

    def _sweep(self) -> None:
        while not self._closed.wait(self._idle_seconds / 20):
            for table_id, table in list(self._tables.items()):
                if time.monotonic() - table.touched > self._idle_seconds:
                    self.leave(table_id)

    def _entries(self) -> dict[str, Entry]:
        if not self._stored:
            return {}
        latest = select(Entry, League).join(League).order_by(col(Entry.league_id).desc()).limit(500)
        found: dict[str, Entry] = {}
        with self._db.reading() as session:
            for entry, league in session.exec(latest):
                # A bot that was not trusted in its league is not trusted here either.
                trusted = not league.options.get("sandbox")
                if trusted and entry.name not in self._bots and len(found) < _MAX_STORED_BOTS:
                    found.setdefault(entry.name, entry)
        return found

    def _stored_bot(self, key: str) -> Bot:
        entry = self._entries().get(key)
        if entry is None:
            raise InputError("There is no such bot. Choose one from the list.")
        try:
            return replace(resolve(entry.source, Path(entry.origin)), name=entry.name)
        except InputError:
            raise InputError(f"{entry.name}'s files are gone. Choose another bot.") from None
