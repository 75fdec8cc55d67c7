"""A sitting: two bots play a block of matches, many tables at a time."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from itertools import count
from time import perf_counter

from upcard.games.base import GameError, Points
from upcard.wire.turns import TurnWriter
from upcard_server.bots.bot import Bot
from upcard_server.records import Forfeit, MatchRecord, Reason
from upcard_server.referee import responses
from upcard_server.referee.faults import Fault
from upcard_server.referee.game_fault import GameFault
from upcard_server.referee.guarded_table import GuardedTable
from upcard_server.referee.notes import SittingNotes
from upcard_server.referee.player import OnAnswer, Player
from upcard_server.referee.table import Table
from upcard_server.referee.table_count import TableCount
from upcard_server.referee.terms import Terms

MAX_STRIKES = 3
MAX_DROPPED = 20
"""Once the game has dropped this many matches, no more are begun unless one has a result."""


def _raise(fault: GameFault) -> None:
    raise GameError(str(fault))


class Sitting:
    """Plays `matches`, each a number and a round, with each bot in the same seat throughout.

    The bots know the matches by `match_ids`, or else as 1, 2, 3 and so on. A match in which a
    plug-in game raises goes to `on_drop`, and has no record.

    `play` does it all, with two processes of its own. The other methods are for `SharedPlay`.
    """

    def __init__(
        self,
        terms: Terms,
        bots: Sequence[Bot | Player],
        matches: Sequence[tuple[int, int]],
        tables: int | None,
        on_record: Callable[[MatchRecord], None],
        match_ids: Sequence[int] | None = None,
        on_drop: Callable[[GameFault], None] = _raise,
    ) -> None:
        self.players = [
            bot if isinstance(bot, Player) else Player(bot, seat, terms, fork=True)
            for seat, bot in enumerate(bots)
        ]
        self.players[0].rival, self.players[1].rival = self.players[::-1]
        self.start_faults: list[Fault | None] = [None, None]
        self._terms, self._on_record, self._on_drop = terms, on_record, on_drop
        self._table = GuardedTable if terms.game.plugin else Table
        self._dropped, self._has_result = 0, False
        self._notes = SittingNotes(terms.note_bytes), SittingNotes(terms.note_bytes)
        self._unopened = deque(zip(match_ids or count(1), matches, strict=False))
        self.open: list[Table] = []
        self._tables = TableCount(tables)
        self._largest = [self._tables.most, self._tables.most]
        """By seat, the most turns to send together."""

    async def play(self) -> None:
        """Play every match, whatever the bots do, and end both processes."""
        try:
            await self._start()
            while self.open or self.may_open():
                for player in self.players:
                    while len(self.open) < self._tables.wanted and self.may_open():
                        self.open_table()
                    await self.serve(player)
            await asyncio.gather(*(player.finish() for player in self.players))
        finally:
            await asyncio.gather(*(player.close() for player in self.players))

    async def _start(self) -> None:
        # Sandboxed bots start in turn, so that neither can use up the other's time to start.
        floor = asyncio.Semaphore(1 if all(player.bot.sandbox for player in self.players) else 2)

        async def start(player: Player) -> int:
            async with floor:
                return await player.start()

        starts = map(start, self.players)
        for seat, started in enumerate(await asyncio.gather(*starts, return_exceptions=True)):
            if isinstance(started, Fault):
                self.start_faults[seat] = started
            elif isinstance(started, BaseException):
                raise started
            else:
                self._tables.most = min(self._tables.most, started)
        for player in self.players:
            if player.running:
                player.welcome(self._tables.most)
        # If neither starts, seat 0 forfeits; the mirrored sitting evens that out.
        for player, fault in zip(self.players, self.start_faults, strict=True):
            if fault:
                self._forfeit_all(player, fault)

    def may_open(self) -> bool:
        """Whether there is another match to begin."""
        return bool(self._unopened) and (self._has_result or self._dropped < MAX_DROPPED)

    def open_table(self) -> None:
        """Begin the next match."""
        if not (table := self._new_table()).over:
            self.open.append(table)

    def forgone(self) -> list[int]:
        """The numbers of the matches that will not be begun, since so many have been dropped."""
        return [] if self.may_open() else [number for _, (number, _) in self._unopened]

    def waiting_for(self, seat: int) -> list[Table]:
        """The tables at which this seat is to move."""
        return [table for table in self.open if table.state.to_move == seat and not table.over]

    def clear_finished(self) -> None:
        """Take the matches that are over out of `open`."""
        self.open = [table for table in self.open if not table.over]

    def replace_player(self, seat: int) -> None:
        """Give the seat a player of its own, whose process starts when it is first served.

        Its reserves are filled again, since a bot may load its model on its first move.
        """
        self.players[seat] = Player(self.players[seat].bot, seat, self._terms)
        for table in self.open:
            table.clocks[seat].refill(self._terms.reserve_ms)

    async def serve(self, player: Player) -> None:
        """Give the player its turns, and see to its faults. Only one bot is ever on the clock."""
        seat = player.seat
        tables = self.waiting_for(seat)
        if not tables or not await self._revive(player):
            return
        began = perf_counter()
        batch = [table for table in tables if not table.clocks[seat].alone]
        alone = [t for t in tables if t.clocks[seat].alone] if len(batch) < len(tables) else []
        while batch and await self._revive(player):
            asked, batch = batch[: self._largest[seat]], batch[self._largest[seat] :]
            try:
                await player.ask(asked, self.judge)
            except Fault as fault:
                await player.dismiss(fault)
                if not player.overloaded(fault):
                    await self._recover(player, fault)
                elif not await self._one_at_a_time(player, [*player.owed.values()], self.judge):
                    self._largest[seat] = len(asked) // 2
                batch = [table for table in batch if not table.over]
        if alone:
            await self._one_at_a_time(player, [t for t in alone if not t.over], self.judge)
        self.clear_finished()
        seconds = perf_counter() - began
        self._tables.fit(len(tables), seconds, player if player.shares_clock else None)

    def judge(self, table: Table, move: bytes) -> None:
        """Play an answer, or forfeit the match for it."""
        objection = table.answer(move)
        if objection is not None:
            self._forfeit(table, Fault(Reason.ILLEGAL, objection))
        elif table.over:
            self._report(table)

    async def _recover(self, player: Player, fault: Fault) -> None:
        """Charge one match for the fault, and get the other open turns from a new process.

        A bot that dies or hangs may take finished answers with it, so the oldest unanswered turn
        need not be the one at fault. It is charged only if no turn brings the fault back.
        """
        tables = list(player.owed.values())
        culprit = player.owed.get(fault.turn_id or 0)
        if culprit or len(tables) == 1 or fault.reason is Reason.PROTOCOL:
            self._strike(player, culprit or tables[0], fault)
            await self._one_at_a_time(player, [t for t in tables if not t.over], self.judge)
            return
        oldest, log = tables[0], player.evidence()
        held: list[bytes] = []

        def judge_or_hold(table: Table, move: bytes) -> None:
            if table is oldest:
                held.append(move)
            else:
                self.judge(table, move)

        came_back = await self._one_at_a_time(player, tables, judge_or_hold)
        if oldest.over:
            return
        if came_back:
            self.judge(oldest, held[0])
        else:
            self._forfeit(oldest, fault, log)

    async def _one_at_a_time(self, player: Player, tables: list[Table], judge: OnAnswer) -> bool:
        """Ask for each table's move on its own. Gives whether that led to any forfeit."""
        faulted = False
        for table in tables:
            if not await self._revive(player):
                return True
            try:
                await player.ask([table], judge)
            except Fault as fault:
                await player.dismiss(fault)
                self._strike(player, table, fault)
                faulted = True
        return faulted

    async def _revive(self, player: Player) -> bool:
        """Whether the player has a process, after starting one if need be."""
        if player.running:
            return True
        if player.strikes < MAX_STRIKES:
            try:
                await player.start()
            except Fault as fault:
                self._forfeit_all(player, fault)
            else:
                player.welcome(self._tables.most)
        return player.running

    def _strike(self, player: Player, table: Table, fault: Fault) -> None:
        self._forfeit(table, fault)
        player.strikes += 1
        if player.strikes == MAX_STRIKES:
            detail = f"out of the sitting after {MAX_STRIKES} faults in a row; the last: "
            self._forfeit_all(player, Fault(fault.reason, detail + fault.detail, fix=fault.fix))

    def _forfeit(self, table: Table, fault: Fault, log: str | None = None) -> None:
        """Forfeit the match against the seat that is to move."""
        seat = table.state.to_move
        log = self.players[seat].evidence() if log is None else log
        table.forfeit(Forfeit(seat, fault.reason, fault.explained, table.shown, log))
        self._report(table)

    def _forfeit_all(self, player: Player, fault: Fault) -> None:
        forfeit = Forfeit(player.seat, fault.reason, fault.explained, log=player.evidence())
        if not player.forfeits_unstarted:
            self._unopened.clear()
        while self.open or self.may_open():
            table = self.open.pop(0) if self.open else self._new_table()
            if not table.over:
                table.forfeit(forfeit)
                self._report(table)

    def _new_table(self) -> Table:
        match_id, (number, round_) = self._unopened.popleft()
        table = self._table(self._terms, match_id, number, round_, self._announce_deal)
        if table.over:
            self._report(table)
        return table

    def _announce_deal(self, writer: TurnWriter, points: Points) -> None:
        for seat, player in enumerate(self.players):
            player.pending.append(responses.deal_result(writer, seat, points))

    def _report(self, table: Table) -> None:
        if table.fault:
            self._dropped += 1
            self._on_drop(table.fault)
            for player in self.players:
                player.pending.append(responses.match_dropped(table.match_id))
            return
        record, self._has_result = table.record(), True
        if table.notes:
            first, second = (room.admit(table.notes.get(n)) for n, room in enumerate(self._notes))
            record = record._replace(notes=(first, second))
        self._on_record(record)
        for seat, player in enumerate(self.players):
            result = responses.match_result(table.match.game, table.match_id, seat, record)
            player.pending.append(result)
