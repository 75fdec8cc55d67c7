"""Bot processes that each play in many sittings: which are alive, and which one is awake."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from time import perf_counter

import psutil

from upcard_server.bots.bot import Bot
from upcard_server.referee.faults import Fault
from upcard_server.referee.player import Player
from upcard_server.referee.sitting import Sitting
from upcard_server.referee.table_count import TableCount
from upcard_server.referee.terms import Terms

MOST_PROCESSES = 64
_MOST_BYTES = 10**9
_MACHINE_SHARE = 0.25
_SLOW_SECONDS = 0.1
_MEASURE_SECONDS = 0.25
"""A process is measured again once it has been at work for this long."""

OnEnd = Callable[[int, Player, list[int]], None]
"""Is given an entry, its player that is gone, and the first match of each sitting that it had."""


def memory_allowance() -> int:
    """The bytes that one core's processes may hold, and still be joined by another."""
    for_each_core = psutil.virtual_memory().total / (os.cpu_count() or 1)
    return min(_MOST_BYTES, int(for_each_core * _MACHINE_SHARE))


@dataclass(eq=False)
class SharedProcess:
    """One bot's process, which is never started again."""

    entry: int
    player: Player
    tables: TableCount
    seats: dict[Sitting, int] = field(default_factory=dict)
    """Its seat in each sitting that is under way."""
    played: list[int] = field(default_factory=list)
    open_tables: int = 0
    memory: int = 0
    unmeasured: float = _MEASURE_SECONDS
    not_before: float = 0.0
    """After a slow batch, the others may have as long before its next."""

    @property
    def room(self) -> int:
        """How many more tables it should have."""
        return self.tables.wanted - self.open_tables

    def worked(self, seconds: float) -> None:
        """Note a batch. The first is always measured, since many bots load their model in it."""
        self.unmeasured += seconds
        self.not_before = perf_counter() + seconds if seconds > _SLOW_SECONDS else 0
        if self.unmeasured >= _MEASURE_SECONDS and self.player.process:
            self.memory, self.unmeasured = self.player.process.memory(), 0


class SharedProcesses:
    """One process at most for each entry. All are paused, but for the one that has the floor."""

    def __init__(
        self, bots: Mapping[int, Bot], terms: Terms, tables: int | None, on_end: OnEnd
    ) -> None:
        self._bots, self._terms, self._tables, self._on_end = bots, terms, tables, on_end
        self._allowance = memory_allowance()
        self._alive: dict[int, SharedProcess] = {}
        self._awake: set[Player] = set()
        self.start_seconds = 0.0
        """The time that has gone on starting them."""

    def __iter__(self) -> Iterator[SharedProcess]:
        return iter([*self._alive.values()])

    def of(self, entry: int) -> SharedProcess | None:
        """Its process, if it has one."""
        return self._alive.get(entry)

    def has_room(self, more: int) -> bool:
        """Whether so many more may start. There is always room for one sitting's two."""
        count = len(self._alive) + more
        return count <= 2 or (count <= MOST_PROCESSES and self._memory() < self._allowance)

    def overgrown(self) -> SharedProcess | None:
        """The largest, if together they have grown to twice the allowance."""
        if len(self._alive) > 2 and self._memory() > 2 * self._allowance:
            return max(self, key=lambda process: process.memory)
        return None

    def give_floor(self, player: Player | None, rival: Player | None = None) -> None:
        """Pause all others. As in any sitting, a sole `rival` is paused only for a slow move."""
        for other in self._awake - {player, rival}:
            other.pause()
        self._awake &= {rival}
        if player:
            self._awake.add(player)
            player.rival = rival

    async def start(self, entries: Collection[int]) -> list[int]:
        """Start these at the same time. Gives those that fail to."""
        self.give_floor(None)
        began = perf_counter()
        results = await asyncio.gather(*map(self._start, entries), return_exceptions=True)
        self.start_seconds += perf_counter() - began
        failed = []
        for entry, result in zip(entries, results, strict=True):
            if isinstance(result, Fault):
                # Its own sittings will meet the same fault, and say so.
                await self._alive.pop(entry).player.close()
                failed.append(entry)
            elif result:
                raise result
        return failed

    async def finish(self, process: SharedProcess) -> None:
        """Dismiss one that has nothing more to play."""
        self.give_floor(process.player)
        await process.player.finish()
        await self.end(process)

    async def end(self, process: SharedProcess) -> None:
        """Leave nothing of it running."""
        await process.player.close()
        del self._alive[process.entry]
        self._awake.discard(process.player)
        self._on_end(process.entry, process.player, process.played)

    async def close(self) -> None:
        """Leave nothing running."""
        await asyncio.gather(*map(self.end, self))

    async def _start(self, entry: int) -> None:
        player, tables = (
            Player(self._bots[entry], 0, self._terms, fork=True),
            TableCount(self._tables),
        )
        process = self._alive[entry] = SharedProcess(entry, player, tables)
        tables.most = min(tables.most, await player.start())
        player.welcome(tables.most)
        self._awake.add(player)
        assert player.process
        process.memory = player.process.memory()

    def _memory(self) -> int:
        return sum(process.memory for process in self._alive.values())
