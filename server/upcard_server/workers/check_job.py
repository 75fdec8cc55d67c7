"""The check, as work for a `Pool`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from upcard_server.bots.bot import Bot
from upcard_server.check.step import CheckStep


@dataclass(frozen=True)
class CheckJob:
    """Check a bot at one game or more. Emits a `CheckStep` for each step, whatever the bot does."""

    bot: Bot
    games: tuple[str, ...]
    move_time_ms: int
    reserve_ms: int
    one_core = False

    async def run(self, emit: Callable[[CheckStep], None]) -> None:
        # Imported here, so that the process which only hands out jobs never loads gRPC.
        from upcard_server.check.candidate import Candidate
        from upcard_server.check.sequence import Check

        candidate = Candidate(self.bot, self.move_time_ms, self.reserve_ms)
        try:
            await Check(candidate, self.games, emit).run()
        finally:
            await candidate.close()
