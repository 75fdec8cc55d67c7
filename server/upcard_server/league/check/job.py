"""The check, as work for a `Pool`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from upcard_server.bots.bot import Bot
from upcard_server.league.check.step import Step


@dataclass(frozen=True)
class CheckJob:
    """Check a bot at one game or more. Emits a `Step` for each step, whatever the bot does."""

    bot: Bot
    games: tuple[str, ...]
    move_time_ms: int
    reserve_ms: int
    one_core = False

    async def run(self, emit: Callable[[Step], None]) -> None:
        # Imported here, so that the process which only hands out jobs never loads gRPC.
        from upcard_server.league.check.candidate import Candidate
        from upcard_server.league.check.sequence import Check

        candidate = Candidate(self.bot, self.move_time_ms, self.reserve_ms)
        try:
            await Check(candidate, self.games, emit).run()
        finally:
            await candidate.close()
