"""Waits for a bot that is started by hand, and plays it each time that it connects.

Nothing tells us whether its code has changed between two connections, so each one is a league of
its own. All have one seed, so that the deal which went wrong comes again.
"""

from __future__ import annotations

import threading
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from upcard.plugins.values import ANY
from upcard_server.bots.advice import fix_for
from upcard_server.bots.blame import BotChanged, BuildFailed
from upcard_server.bots.bot import Bot
from upcard_server.bots.games import require_games
from upcard_server.bots.prepare import is_ready, prepare
from upcard_server.bots.resolve import resolve
from upcard_server.casual.foreground import run_until_stopped
from upcard_server.errors import InputError
from upcard_server.league import schedule
from upcard_server.league.entries import new_plan
from upcard_server.league.resuming import abandon
from upcard_server.league.settings import Settings
from upcard_server.league.terms import terms_of
from upcard_server.records import Explanation, MatchRecord
from upcard_server.referee.debug_seat import DebugGuest, DebugListener, Disconnected
from upcard_server.referee.faults import Fault
from upcard_server.referee.game_fault import GameFault
from upcard_server.referee.player import Player
from upcard_server.referee.sitting import Sitting
from upcard_server.referee.stream import Stream
from upcard_server.referee.terms import Terms
from upcard_server.results.standings import finalize
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, create_league
from upcard_server.store.matches import PlayedMatch, record_matches
from upcard_server.store.playing import playing
from upcard_server.workers.events import SeatReport
from upcard_server.workers.jobs import GuestSeat, SittingJob
from upcard_server.workers.recording import store_events

GUEST = 0
"""The position of the bot that was started by hand."""
SOURCE = "upcard listen"
"""That of its entry, which no other command can start."""
_UNKNOWN_VERSION = "0" * 64


@dataclass
class Run:
    """What one connection has played. Its league is stored along with its first match."""

    plan: Plan
    winners: Counter[int | None] = field(default_factory=Counter)
    """The stored matches, by the winner's position."""
    locks: ExitStack = field(default_factory=ExitStack)
    """What shows its league as running."""

    @property
    def played(self) -> int:
        return self.winners.total()


class Watcher(Protocol):
    """Is told what happens."""

    def log(self, words: str) -> None:
        """Something that the author should know."""

    def listening(self, address: str, opponent: Bot) -> None:
        """A bot can connect from now on."""

    def connected(self, run: Run) -> None:
        """A bot has said hello."""

    def stored(self, run: Run, match: PlayedMatch) -> None:
        """A match is over."""

    def ended(self, run: Run, *, stopping: bool) -> None:
        """The bot has gone. Unless we are `stopping`, the wait for the next begins."""


class Listening:
    """`settings` are those of each league, with one game and a seed. `opponent` is a BOT."""

    def __init__(self, db: Database, settings: Settings, opponent: str, watcher: Watcher) -> None:
        self._db, self._settings, self._typed, self._watcher = db, settings, opponent, watcher
        (self._game,) = settings.specs
        self._proven: Bot | None = None

    def serve(self, port: int, stop: threading.Event) -> None:
        """Play whoever connects until `stop` is set, and leave no process behind."""
        run_until_stopped(self._serve(port), stop)

    async def _serve(self, port: int) -> None:
        listener = DebugListener(port, lambda why: self._watcher.log(f"Refused a bot that {why}."))
        await listener.open()
        try:
            self._watcher.listening(listener.address, await self._opponent())
            while True:
                await self._run(listener, await listener.arrivals.get())
        finally:
            await listener.close()

    async def _opponent(self) -> Bot:
        """As its files are now, since it too may be edited between two runs. It has to start."""
        bot = resolve(self._typed, Path.cwd())
        if bot == self._proven and is_ready(bot):
            return bot
        require_games(bot, [self._game])
        if bot.build and not is_ready(bot):
            self._watcher.log(f"Building {bot.name} ...")
        try:
            await prepare(bot)
            await self._try_out(bot)
        except BuildFailed as failure:
            why = Explanation(str(failure), fix_for(bot, str(failure), building=True))
            raise InputError(f"the opponent, {bot.name}, cannot be built: {why}") from None
        except Fault as fault:
            why = Explanation(fault.detail, fault.fix)
            raise InputError(f"the opponent, {bot.name}, does not start: {why}") from None
        self._proven = bot
        return bot

    async def _try_out(self, bot: Bot) -> None:
        player = Player(bot, 0, self._unkeyed_terms())
        try:
            player.welcome(await player.start())
            await player.finish()
        finally:
            await player.close()

    def _unkeyed_terms(self) -> Terms:
        """A player needs only the game and the clock."""
        move_time_ms, reserve_ms = self._settings.move_time_ms, self._settings.reserve_ms
        return Terms(game=self._game, secret=b"", move_time_ms=move_time_ms, reserve_ms=reserve_ms)

    async def _run(self, listener: DebugListener, stream: Stream) -> None:
        guest, finished = DebugGuest(listener, stream, self._unkeyed_terms()), False
        try:
            try:
                opponent = await self._opponent()
            except InputError as error:
                self._watcher.log(f"No match was played, because {error}")
            else:
                finished = await self._play(guest, opponent)
        finally:
            await guest.leave(finished=finished)

    async def _play(self, guest: DebugGuest, opponent: Bot) -> bool:
        """Gives whether every match was played."""
        name = "guest" if opponent.name == "mine" else "mine"
        entrant = Bot(name, _UNKNOWN_VERSION, SOURCE, Path.cwd(), "", Path.cwd(), (ANY,))
        run, stopping = Run(new_plan([entrant, opponent], self._settings)), True
        self._watcher.connected(run)
        try:
            try:
                for block in schedule.blocks(run.plan, bytearray(run.plan.size + 1), 1):
                    await self._sit(run, block, guest, opponent)
            except Disconnected:
                pass
            except BotChanged:
                self._watcher.log(f"{opponent.name} has been edited, so this run ends here.")
            stopping = False
        finally:
            with run.locks:
                if run.played:
                    (finalize if run.played == run.plan.size else abandon)(self._db, run.plan)
            self._watcher.ended(run, stopping=stopping)
        return run.played == run.plan.size

    def _drop(self, fault: GameFault) -> None:
        self._watcher.log(f"A match is dropped, since {fault}")

    async def _sit(self, run: Run, block: schedule.Block, guest: DebugGuest, opponent: Bot) -> None:
        positions, numbers = block.pairing.bots, [number for number, _ in block.matches]
        terms = terms_of(run.plan, self._game.name, numbers[0], positions)

        def store(record: MatchRecord) -> None:
            if not run.played:
                create_league(self._db, run.plan)
                run.locks.enter_context(playing(self._db, run.plan.league.id))
            match = PlayedMatch(self._game.name, positions, record)
            record_matches(self._db, run.plan.league.id, [match])
            run.winners[None if record.winner is None else positions[record.winner]] += 1
            self._watcher.stored(run, match)

        guest.seat = positions.index(GUEST)
        rival = Player(opponent, 1 - guest.seat, terms)
        players = sorted([guest, rival], key=lambda player: player.seat)
        try:
            tables = self._settings.tables
            await Sitting(terms, players, block.matches, tables, store, numbers, self._drop).play()
        finally:
            if run.played:
                seat = GuestSeat(timed=False)
                seats = (opponent, seat) if guest.seat else (seat, opponent)
                job = SittingJob(terms, seats, block.matches, None, run.plan.league.id, positions)
                store_events(
                    self._db, [(job, SeatReport(rival.seat, rival.log.text(), True, None))]
                )
