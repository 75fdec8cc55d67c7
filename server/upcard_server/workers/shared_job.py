"""Carries out a `SharedJob`, inside a worker process."""

from __future__ import annotations

from upcard_server.bots.blame import BuildFailed
from upcard_server.bots.bot import Bot
from upcard_server.bots.prepare import check_unchanged, prepare
from upcard_server.errors import InputError
from upcard_server.referee.player import Player
from upcard_server.referee.shared_play import Hooks, Planned, SharedPlay
from upcard_server.workers.events import Emit, Forgone, ProcessLog, Withdrawn
from upcard_server.workers.jobs import SharedJob, bots_of
from upcard_server.workers.reporting import VersionCheck, fault_reporter


async def play_shared(job: SharedJob, emit: Emit) -> None:
    """Play as much of it as `SharedPlay` does."""
    bots = {
        position: bot
        for each in job.sittings
        for position, bot in zip(each.positions, bots_of(each), strict=True)
    }

    def on_end(entry: int, player: Player, sittings: list[int]) -> None:
        if sittings:
            emit(ProcessLog(entry, sittings, player.log.text()))

    planned = [
        Planned(
            each.terms,
            each.positions,
            each.matches,
            VersionCheck(bots_of(each), emit),
            fault_reporter(emit),
        )
        for each in job.sittings
    ]
    hooks = Hooks(
        _prepared,
        on_end,
        on_withdrawal=lambda entry: emit(Withdrawn(bots[entry].name)),
        on_forgone=lambda numbers: emit(Forgone(numbers)),
    )
    await SharedPlay(bots, planned, job.sittings[0].tables, hooks).play()


async def _prepared(bot: Bot) -> bool:
    """What goes wrong here is met again by the bot's own sittings, which report it."""
    try:
        await prepare(bot, retry=False)
        check_unchanged(bot)
    except (BuildFailed, InputError):
        return False
    return True
