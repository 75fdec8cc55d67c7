"""The bot under check: one process at a time, and the time that its moves have taken."""

from __future__ import annotations

from collections import defaultdict
from itertools import count

from upcard.v1 import referee_pb2 as pb
from upcard_server.bots.bot import Bot
from upcard_server.check.tables import CheckTable
from upcard_server.game_spec import GameSpec
from upcard_server.records import Reason
from upcard_server.referee.decks import new_secret
from upcard_server.referee.faults import Fault
from upcard_server.referee.launch import EXIT_SECONDS
from upcard_server.referee.player import Player
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms

MOST_TABLES = 256
# The same decks every time, so that a failure comes back until it is fixed.
_SECRET = new_secret("upcard check")


class Candidate:
    """Starts the bot, asks it for moves and judges them. Whatever it does wrong is a `Fault`."""

    def __init__(self, bot: Bot, move_time_ms: int, reserve_ms: int) -> None:
        self.bot, self.move_time_ms, self.reserve_ms = bot, move_time_ms, reserve_ms
        self.new_id = count(1).__next__
        self.max_tables = 1
        self.times: dict[GameSpec, list[float]] = defaultdict(list)
        """By game, the seconds of each move that was asked for on its own. In a batch, an answer
        may wait behind another, so no move's time is known."""
        self.has_played = False
        """Whether the latest process has been sent a turn."""
        self._player: Player | None = None
        self._game: GameSpec | None = None

    @property
    def shares_clock(self) -> bool:
        """Whether the running process answers its batches as a whole."""
        return self._player is not None and self._player.shares_clock

    def terms(self, game: GameSpec) -> Terms:
        """The terms of the check's matches."""
        return Terms(
            game=game, secret=_SECRET, move_time_ms=self.move_time_ms, reserve_ms=self.reserve_ms
        )

    def table(self, game: GameSpec, round_: int, seat: int = 0) -> CheckTable:
        """A new match."""
        return CheckTable(self.terms(game), self.new_id(), round_, seat)

    async def start(self, game: GameSpec, unix: bool = False) -> None:
        """Start a new process, in place of any other."""
        await self.close()
        player = self._player = Player(self.bot, 0, self.terms(game), unix=unix)
        self._game, self.has_played = game, False
        self.max_tables = await player.start()
        player.welcome(min(self.max_tables, MOST_TABLES))

    async def ready(self, game: GameSpec) -> None:
        """Start a process for this game, unless one is running."""
        if not (self._player and self._player.running and self._game == game):
            await self.start(game)

    async def ask(self, *tables: CheckTable) -> None:
        """Get and play one move at each table."""
        player = self._player
        assert player
        self.has_played = True
        for table in tables:
            player.pending += table.pending
            table.pending = []
        clock = tables[0].clock
        spent = clock.spent
        try:
            await player.ask(list(tables), _judge)
        except Fault as fault:
            await player.dismiss(fault)
            if len(tables) > 1:
                answered = len(tables) - len(player.owed)
                fault.detail = f"answered {answered} of {len(tables)} turns: {fault.detail}"
            else:
                fault.detail = f"{_place(tables[0])}: {fault.detail}"
            raise
        finally:
            if self._game and len(tables) == 1 and clock.spent > spent:
                self.times[self._game].append(clock.spent - spent)

    def overloaded(self, fault: Fault) -> bool:
        """Whether the last batch may only have been too large."""
        return self._player is not None and self._player.overloaded(fault)

    def leave(self, *tables: CheckTable) -> None:
        """Tell the bot, along with its next turn, that these matches are over."""
        assert self._player
        for table in tables:
            self._player.pending += [*table.pending, table.result()]

    async def finish(self) -> None:
        """Dismiss the bot as at the end of a sitting, and see that it exits."""
        assert self._player
        await self._player.finish()
        process = self._player.process
        assert process
        if process.status is None:
            raise Fault(Reason.CRASH, f"was still running {EXIT_SECONDS} s after its dismissal")
        if process.status:
            raise Fault(Reason.CRASH, f"{process.ending()}\n{process.last_words()}".strip())

    async def close(self) -> None:
        """Leave nothing running."""
        player, self._player = self._player, None
        if player:
            await player.close()


def _judge(table: Table, move: bytes) -> None:
    objection = table.answer(move)
    if objection is not None:
        raise Fault(Reason.ILLEGAL, f"illegal move: {objection}")


def _place(table: CheckTable) -> str:
    turn = pb.Turn.FromString(table.shown)
    return f"seat {turn.seat}, deal {turn.deal}, move {len(turn.history) + 1}"
