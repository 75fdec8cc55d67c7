"""Plays many sittings at once, with one process for each bot. It is only for fresh decks.

A bot then starts once for all its opponents, and gets their turns in one batch.

No match is charged for a shared process's fault, which may be due to any of its sittings, or to
there being so many. The bot is withdrawn instead. Each of its sittings finishes its open matches
with a process of its own, by the usual rules, and leaves the others unplayed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from time import perf_counter
from typing import NamedTuple

from upcard_server.bots.bot import Bot
from upcard_server.records import MatchRecord
from upcard_server.referee.faults import Fault
from upcard_server.referee.game_fault import GameFault
from upcard_server.referee.player import Player
from upcard_server.referee.shared_processes import OnEnd, SharedProcess, SharedProcesses
from upcard_server.referee.sitting import Sitting
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms

OPENING_SECONDS = 10
_OPENING_STARTS = 5
"""Tables are opened for those seconds, or for this many times what the starts have taken. The
rest is left unplayed, to be shared out anew, or one slow bot would leave the other cores idle."""


class Planned(NamedTuple):
    """A sitting that has not begun."""

    terms: Terms
    entries: tuple[int, int]
    """By seat."""
    matches: list[tuple[int, int]]
    on_record: Callable[[MatchRecord], None]
    on_drop: Callable[[GameFault], None]


class Hooks(NamedTuple):
    """What the caller does for the sittings, and hears of them."""

    prepare: Callable[[Bot], Awaitable[bool]]
    """Gets a bot ready to start, and gives whether it could."""
    on_end: OnEnd
    on_withdrawal: Callable[[int], None]
    on_forgone: Callable[[list[int]], None]
    """Is given the matches that a sitting will not begin, since the game has dropped so many."""


@dataclass(eq=False)
class _Begun:
    sitting: Sitting
    planned: Planned
    shared: dict[int, SharedProcess]
    """By seat, unless its bot has been withdrawn."""

    @property
    def first_number(self) -> int:
        return self.planned.matches[0][0]

    @property
    def own_players(self) -> list[Player]:
        return [player for n, player in enumerate(self.sitting.players) if n not in self.shared]

    @property
    def may_open(self) -> bool:
        return len(self.shared) == 2 and self.sitting.may_open()

    def open_tables(self) -> None:
        processes = self.shared.values()
        while self.may_open and all(process.room > 0 for process in processes):
            self.sitting.open_table()
            for process in processes:
                process.open_tables += 1


class SharedPlay:
    """The sittings must be of one game, on one clock. `bots` is by entry."""

    def __init__(
        self, bots: Mapping[int, Bot], planned: Sequence[Planned], tables: int | None, hooks: Hooks
    ) -> None:
        self._bots, self._waiting, self._hooks = bots, list(planned), hooks
        self._processes = SharedProcesses(bots, planned[0].terms, tables, hooks.on_end)
        self._to_play = Counter(entry for each in planned for entry in each.entries)
        """By entry, how many of its sittings are waiting."""
        self._begun: list[_Begun] = []
        self._match_ids = count(1)
        self._began = perf_counter()
        self._opening = True

    async def play(self) -> None:
        """Finish every match that is opened, whatever the bots do, and end all processes."""
        try:
            while await self._fill():
                # The quick go first, so that no slow or broken bot holds up others' results.
                if not await self._serve_all(patient=False):
                    await self._serve_all(patient=True)
                    await self._serve_withdrawn()
                await self._sweep()
            for process in self._processes:
                await self._processes.finish(process)
        finally:
            for begun in self._begun:
                await self._end_own(begun)
            await self._processes.close()

    async def _fill(self) -> bool:
        """Open tables where both bots have room for them. Gives whether any sitting is going on."""
        allowed = max(OPENING_SECONDS, _OPENING_STARTS * self._processes.start_seconds)
        if self._begun and perf_counter() - self._began > allowed:
            self._opening = False
            self._pass_over(lambda planned: True)
        if self._opening:
            for begun in self._begun:
                begun.open_tables()
            await self._begin_more()
        while self._waiting and not self._begun:
            await self._make_room()
            await self._begin_more()
        return bool(self._begun)

    async def _begin_more(self) -> None:
        processes = self._processes
        for planned in self._waiting[:]:
            alive = [process for entry in planned.entries if (process := processes.of(entry))]
            if any(process.room <= 0 for process in alive):
                continue
            # One that adds to nobody's batch would only be one more pair to pause and wake.
            if self._begun and not any(process.seats for process in alive):
                continue
            missing = 2 - len(alive)
            if not missing or (processes.has_room(missing) and await self._start(planned)):
                self._begin(planned).open_tables()

    async def _start(self, planned: Planned) -> bool:
        """Start those of its bots that have no process. Gives whether it can begin."""
        processes = self._processes
        while planned in self._waiting:
            if all(map(processes.of, planned.entries)):
                return True
            wanted = (entry for each in (planned, *self._waiting) for entry in each.entries)
            entries = [entry for entry in dict.fromkeys(wanted) if not processes.of(entry)][:2]
            # Sandboxed bots start in turn, so that neither can use up the other's time to start.
            if any(self._bots[entry].sandbox for entry in entries) or not processes.has_room(2):
                del entries[1:]
            processes.give_floor(None)
            failed = [n for n in entries if not await self._hooks.prepare(self._bots[n])]
            for entry in failed or await processes.start(entries):
                self._exclude(entry)
        return False

    def _begin(self, planned: Planned) -> _Begun:
        self._waiting.remove(planned)
        self._to_play.subtract(planned.entries)
        shared = dict(enumerate(filter(None, map(self._processes.of, planned.entries))))
        sitting = Sitting(
            planned.terms,
            [process.player for process in shared.values()],
            planned.matches,
            min(process.tables.most for process in shared.values()),
            planned.on_record,
            [next(self._match_ids) for _ in planned.matches],
            planned.on_drop,
        )
        begun = _Begun(sitting, planned, shared)
        for seat, process in shared.items():
            process.seats[sitting] = seat
            process.played.append(begun.first_number)
        self._begun.append(begun)
        return begun

    async def _make_room(self) -> None:
        """With nothing under way, see to it that some sitting can begin."""
        processes = self._processes

        def missing(planned: Planned) -> int:
            return sum(not processes.of(entry) for entry in planned.entries)

        nearest = min(self._waiting, key=missing)
        spare = [process for process in processes if process.entry not in nearest.entries]
        spare.sort(key=lambda process: -self._to_play[process.entry])
        while missing(nearest) and not processes.has_room(missing(nearest)):
            await processes.finish(spare.pop())

    async def _serve_all(self, *, patient: bool) -> bool:
        """Gives whether any had turns. Unless `patient`, those that have been slow wait."""
        now = perf_counter()
        due = [process for process in self._processes if patient or process.not_before <= now]
        return any([await self._serve(process) for process in due])

    async def _serve(self, process: SharedProcess) -> bool:
        player, rivals = process.player, set()
        sitting_of: dict[Table, Sitting] = {}
        for sitting, seat in process.seats.items():
            if tables := sitting.waiting_for(seat):
                sitting_of.update(dict.fromkeys(tables, sitting))
                rivals.add(sitting.players[1 - seat])
        if not sitting_of:
            return False
        self._processes.give_floor(player, rivals.pop() if len(rivals) == 1 else None)
        alone = [[table] for table in sitting_of if table.clock.alone]
        batch = [table for table in sitting_of if not table.clock.alone] if alone else [*sitting_of]

        def judge(table: Table, move: bytes) -> None:
            sitting_of[table].judge(table, move)

        began = perf_counter()
        try:
            for asked in filter(None, [batch, *alone]):
                await player.ask(asked, judge)
        except Fault as fault:
            await player.dismiss(fault)
            await self._withdraw(process, f"{fault.reason.value}: {fault.detail}")
            return True
        seconds = perf_counter() - began
        process.tables.fit(len(sitting_of), seconds, player if player.shares_clock else None)
        process.worked(seconds)
        return True

    async def _withdraw(self, process: SharedProcess, why: str) -> None:
        player = process.player
        cause = why.partition("\n")[0][:200]
        player.log.note(f"{cause}; that costs no match unless it comes back in a new process")
        for begun in self._begun:
            if (seat := process.seats.get(begun.sitting)) is not None:
                del begun.shared[seat]
                begun.sitting.replace_player(seat)
        self._exclude(process.entry)
        await self._processes.end(process)

    def _exclude(self, entry: int) -> None:
        self._pass_over(lambda planned: entry in planned.entries)
        self._hooks.on_withdrawal(entry)

    def _pass_over(self, unwanted: Callable[[Planned], bool]) -> None:
        self._waiting = [planned for planned in self._waiting if not unwanted(planned)]
        self._to_play = Counter(entry for each in self._waiting for entry in each.entries)

    async def _serve_withdrawn(self) -> None:
        """One sitting at a time, so that only two processes of this kind are ever alive."""
        withdrawn = [begun for begun in self._begun if len(begun.shared) < 2]
        started = [begun for begun in withdrawn if any(own.process for own in begun.own_players)]
        for begun in (started or withdrawn)[:1]:
            for player in begun.own_players:
                if begun.sitting.waiting_for(player.seat):
                    self._processes.give_floor(player, begun.sitting.players[1 - player.seat])
                    await begun.sitting.serve(player)

    async def _sweep(self) -> None:
        """Close the sittings that are over, and dismiss the processes that are no longer needed."""
        for begun in self._begun[:]:
            sitting = begun.sitting
            sitting.clear_finished()
            if sitting.open or (self._opening and begun.may_open):
                continue
            for player in begun.own_players:
                self._processes.give_floor(player)
                await player.finish()
            self._begun.remove(begun)
            await self._end_own(begun)
            for process in begun.shared.values():
                del process.seats[sitting]
            if forgone := sitting.forgone():
                self._hooks.on_forgone(forgone)
        for process in self._processes:
            process.open_tables = sum(len(sitting.open) for sitting in process.seats)
            if not process.seats and not self._to_play[process.entry]:
                await self._processes.finish(process)
        while largest := self._processes.overgrown():
            if largest.seats:
                await self._withdraw(largest, "the bots together hold too much memory")
            else:
                await self._processes.finish(largest)

    async def _end_own(self, begun: _Begun) -> None:
        for player in begun.own_players:
            await player.close()
            self._hooks.on_end(begun.planned.entries[player.seat], player, [begun.first_number])
