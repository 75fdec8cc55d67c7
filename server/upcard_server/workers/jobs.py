"""What a worker can be asked to do, and what it says back. All of it is pickled."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from upcard.games import GAMES
from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BuildFailed, check_unchanged, prepare
from upcard_server.records import Forfeit, MatchRecord, Reason

Emit = Callable[[object], None]


class Job(Protocol):
    """Work that starts other people's programs, and so belongs in a worker."""

    @property
    def one_core(self) -> bool:
        """Whether to keep it, and all that it starts, on the worker's own core."""

    async def run(self, emit: Emit) -> None:
        """Do the work, and pass on each thing that there is to tell."""


@dataclass(frozen=True)
class Done:
    """The job is over, and the worker is free. With an error, the job was not finished."""

    error: Exception | None = None


@dataclass(frozen=True)
class Stored:
    """A remote worker's news of a sitting: the matches that it has stored itself."""

    numbers: list[int]


class WorkerLost(Exception):
    """The worker died, through no known fault of a bot's."""


@dataclass(frozen=True)
class BuildJob:
    """Get a bot ready to start. Emits `BuildFailed` if it cannot be."""

    bot: Bot
    one_core = False

    async def run(self, emit: Emit) -> None:
        try:
            await prepare(self.bot)
        except BuildFailed as failure:
            emit(failure)


@dataclass(frozen=True)
class SeatReport:
    """What there is to say about one seat once its sitting has ended, or been stopped."""

    seat: int
    log: str
    started: bool
    slow_start: str | None
    """The fault, if the bot used up the start-up limit."""


class _VersionCheck:
    """Passes records on, unless they may be the work of a bot that was edited as it started."""

    def __init__(self, bots: tuple[Bot, Bot], emit: Callable[[MatchRecord], None]) -> None:
        self._bots, self._emit = bots, emit
        self._first = True
        self._last_forfeit: Forfeit | None = None

    def __call__(self, record: MatchRecord) -> None:
        forfeit = record.forfeit
        died = forfeit is not None and forfeit.reason in (Reason.NO_START, Reason.CRASH)
        if self._first or (died and forfeit is not self._last_forfeit):
            for bot in self._bots:
                check_unchanged(bot)
        self._first, self._last_forfeit = False, forfeit
        self._emit(record)


@dataclass(frozen=True)
class SittingJob:
    """Play a block of matches. Emits a `MatchRecord` for each, then a `SeatReport` for each bot."""

    game: str
    bots: tuple[Bot, Bot]
    matches: list[tuple[int, int]]
    secret: bytes
    move_time_ms: int
    reserve_ms: int
    tables: int | None
    league_id: int = 0
    seats: tuple[int, int] = (0, 1)
    """The bots' positions in that league."""
    one_core = True

    async def run(self, emit: Callable[[MatchRecord | SeatReport], None]) -> None:
        # Imported here, so that the process which only hands out jobs never loads gRPC.
        from upcard_server.referee.player import SlowStart
        from upcard_server.referee.sitting import Sitting
        from upcard_server.referee.table import Terms

        terms = Terms(GAMES[self.game], self.secret, self.move_time_ms, self.reserve_ms)
        sitting = Sitting(
            terms, self.bots, self.matches, self.tables, _VersionCheck(self.bots, emit)
        )
        try:
            await sitting.play()
        finally:
            for player, fault in zip(sitting.players, sitting.start_faults, strict=True):
                slow = fault.detail if isinstance(fault, SlowStart) else None
                emit(SeatReport(player.seat, player.log.text(), fault is None, slow))
