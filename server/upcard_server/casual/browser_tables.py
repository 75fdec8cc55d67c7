"""The tables at which people play bots: who can be played, how many at once, and for how long."""

from __future__ import annotations

import logging
import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from upcard.games import GAMES
from upcard.games.base import GameError
from upcard_server.bots.bot import Bot
from upcard_server.bots.discover import resolve_or_stand_in
from upcard_server.casual.browser_match import BrowserMatch, Closed
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec
from upcard_server.games.loading import GameMissing, rules_of
from upcard_server.limits import MAX_GAMES
from upcard_server.store.browse import latest_entries
from upcard_server.store.database import Database
from upcard_server.store.models import Entry, League
from upcard_server.text import printable

MAX_TABLES = 8
IDLE_SECONDS = 600
UNWATCHED_SECONDS = 60
"""An open page asks for the table more often than this."""
_MAX_STORED_BOTS = 50

_log = logging.getLogger(__name__)


class TablesFull(Exception):
    """Every table is taken."""


class BrowserTables:
    """`stored` adds the latest leagues' bots to those given. Each plays as its files are now."""

    def __init__(
        self,
        db: Database,
        bots: Sequence[Bot],
        stored: bool,
        idle_seconds: float = IDLE_SECONDS,
        games: Sequence[GameSpec] = (),
    ) -> None:
        self._db, self._stored, self._idle_seconds = db, stored, idle_seconds
        self._bots, self._games = {bot.name: bot for bot in bots}, games
        self._tables: dict[str, BrowserMatch] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._sweep, daemon=True).start()

    def games(self) -> list[GameSpec]:
        """Those given, the built-in ones, and those of the latest leagues that can be had here."""
        found: dict[str, GameSpec] = {}
        for game in (*self._games, *map(GameSpec.built_in, GAMES)):
            found.setdefault(game.name, game)
        leagues = {league.id: league for _, league in self._latest()}
        stored = dict.fromkeys(game for league in leagues.values() for game in league.specs)
        for game in [game for game in stored if game.name not in found][:MAX_GAMES]:
            with suppress(GameMissing, GameError):
                rules_of(game)
                found.setdefault(game.name, game)
        return list(found.values())

    def opponents(self) -> dict[str, list[str]]:
        """The games of each bot on offer. A browser gives its name, never a path or a command."""
        games = self.games()
        offered = {
            name: [g.name for g in games if bot.plays(g)] for name, bot in self._bots.items()
        }
        for name, (entry, league) in self._entries().items():
            played = {league.spec(game).base for game in entry.games}
            offered[name] = [game.name for game in games if game.base in played]
        return offered

    def open(self, name: str, game_name: str) -> str:
        """Start a match. Gives the table's id, which nobody else can guess."""
        bot = self._bot_as_it_is_now(name)
        game = next((game for game in self.games() if game.name == game_name), None)
        if game is None or not bot.plays(game):
            raise InputError(f"{bot.name} does not play that game. Choose another.")
        self._make_room()
        with self._lock:
            if len(self._tables) >= MAX_TABLES or self._closed.is_set():
                raise TablesFull
            table_id = secrets.token_urlsafe(16)
            self._tables[table_id] = BrowserMatch(bot, game)
        return table_id

    def table(self, table_id: str) -> BrowserMatch | None:
        """The table, unless it has expired."""
        table = self._tables.get(table_id)
        if table:
            table.watched = time.monotonic()
        return table

    def leave(self, table_id: str, why: Closed = Closed.LEFT) -> None:
        """Close a table."""
        with self._lock:
            table = self._tables.pop(table_id, None)
        if table:
            table.close(why)

    def close(self) -> None:
        """Close every table."""
        self._closed.set()
        for table_id in list(self._tables):
            self.leave(table_id, Closed.STOPPING)

    def _make_room(self) -> None:
        """A table that is finished, or whose page was closed, stays until its place is wanted."""
        tables, long_ago = list(self._tables.items()), time.monotonic() - UNWATCHED_SECONDS
        spare = [
            (table.playing, table.watched, table_id)
            for table_id, table in tables
            if not table.playing or table.watched < long_ago
        ]
        if len(tables) >= MAX_TABLES and spare:
            self.leave(min(spare)[2], Closed.UNWATCHED)

    def _sweep(self) -> None:
        while not self._closed.wait(self._idle_seconds / 20):
            for table_id, table in list(self._tables.items()):
                if time.monotonic() - table.moved > self._idle_seconds:
                    self.leave(table_id, Closed.IDLE)

    def _latest(self) -> list[tuple[Entry, League]]:
        return latest_entries(self._db, 10 * _MAX_STORED_BOTS)

    def _entries(self) -> dict[str, tuple[Entry, League]]:
        if not self._stored:
            return {}
        found: dict[str, tuple[Entry, League]] = {}
        for entry, league in self._latest():
            # A bot that was not trusted in its league is not trusted here either.
            trusted = not (league.options.sandbox or league.options.competition)
            if trusted and entry.name not in self._bots and len(found) < _MAX_STORED_BOTS:
                found.setdefault(entry.name, (entry, league))
        return found

    def _bot_as_it_is_now(self, name: str) -> Bot:
        if given := self._bots.get(name):
            source, origin = given.source, given.origin
        elif stored := self._entries().get(name):
            source, origin = stored[0].source, Path(stored[0].origin)
        else:
            raise InputError("There is no such bot. Choose one from the list.")
        bot = replace(resolve_or_stand_in(source, origin, name), name=name)
        if bot.problem:
            # It may hold local paths, so no browser gets it.
            _log.warning("%s cannot be played: %s", name, printable(bot.problem))
            raise InputError(
                f"{name}'s files are gone, or no longer make a bot. The server's log has the "
                "cause. Mend them, or choose another bot."
            )
        if given:
            self._bots[name] = bot
        return bot
