"""A sitting between a bot of ours and a guest, as work for a `Pool`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from upcard.games import GAMES
from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BuildFailed, prepare
from upcard_server.records import MatchRecord


@dataclass(frozen=True)
class Invitation:
    """Where the guest is to say hello, on this machine, and with which token."""

    address: str
    token: str


@dataclass(frozen=True)
class GuestJob:
    """Emits `BuildFailed`, or else an `Invitation` and then a `MatchRecord` for each match.

    The secret must be a fresh one: nothing stops a guest from remembering its decks.
    """

    game: str
    bot: Bot
    guest_seat: int
    matches: int
    secret: bytes
    move_time_ms: int
    reserve_ms: int
    timed: bool
    """Whether the clock holds for the guest too."""
    tables: int | None = None
    one_core = False

    async def run(self, emit: Callable[[BuildFailed | Invitation | MatchRecord], None]) -> None:
        # Imported here, so that the process which only hands out jobs need not load gRPC.
        from upcard_server.referee.guest import Guest
        from upcard_server.referee.sitting import Sitting
        from upcard_server.referee.table import Terms

        try:
            await prepare(self.bot)
        except BuildFailed as failure:
            emit(failure)
            return
        terms = Terms(GAMES[self.game], self.secret, self.move_time_ms, self.reserve_ms)
        guest = Guest(self.guest_seat, terms, lambda *at: emit(Invitation(*at)), self.timed)
        seats = (guest, self.bot) if self.guest_seat == 0 else (self.bot, guest)
        matches = [(n, n) for n in range(1, self.matches + 1)]
        await Sitting(terms, seats, matches, self.tables, emit).play()
