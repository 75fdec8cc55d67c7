"""Carries out a job, inside a worker process."""

from __future__ import annotations

import logging
import traceback
from typing import assert_never

from upcard.games.base import GameError
from upcard_server.bots.blame import BotChanged, BuildFailed
from upcard_server.bots.bot import Bot
from upcard_server.bots.prepare import check_unchanged, is_ready, prepare
from upcard_server.bots.process.log import CappedLog
from upcard_server.bots.process.system import confine, cores
from upcard_server.bots.python.environment import shortfall
from upcard_server.bots.python.installer import PackagesUnavailable
from upcard_server.bots.python.own_packages import NotInstalled
from upcard_server.bots.sandbox.bubblewrap import SandboxError
from upcard_server.check.candidate import Candidate
from upcard_server.check.sequence import Check
from upcard_server.check.step import CheckStep
from upcard_server.errors import InputError
from upcard_server.games.loading import GameMissing, rules_of
from upcard_server.referee.faults import Fault, SlowStart
from upcard_server.referee.game_fault import GameFault
from upcard_server.referee.guest import Guest, Person
from upcard_server.referee.launch import Launcher
from upcard_server.referee.sitting import Sitting
from upcard_server.workers.events import (
    BuildFailure,
    DealsSoFar,
    Done,
    Emit,
    Failure,
    Invitation,
    SeatReport,
)
from upcard_server.workers.jobs import (
    BuildJob,
    CheckJob,
    GuestSeat,
    Job,
    SharedJob,
    SittingJob,
    bots_of,
    games_of,
)
from upcard_server.workers.reporting import VersionCheck, fault_reporter
from upcard_server.workers.shared_job import play_shared

_EVERY_CORE = cores()

_log = logging.getLogger(__name__)


class _NoLongerBuilds(Exception):
    """A bot that is to play cannot be built on this machine."""

    def __init__(self, name: str, words: str) -> None:
        super().__init__(
            f"{name} has been built before, but does not build now. Install its toolchain "
            "wherever it is to play, run `upcard sandbox` there, and start again. "
            f"In a competition, you can disqualify it instead.\n{words}"
        )
        self.name = name


async def execute(job: Job, emit: Emit, core: int) -> Done:
    """Do the job. Play among bots is kept to this core, with all that it starts."""
    confine(_EVERY_CORE)
    try:
        for game in games_of(job):
            rules_of(game)
    except (GameMissing, GameError) as error:
        return Done(Failure("game", str(error)))
    except InputError as error:
        return Done(Failure("input", str(error)))
    try:
        # Each has its leases before any of them makes room in the cache.
        for bot in bots_of(job):
            is_ready(bot)
        match job:
            case BuildJob():
                if not await _build(job.bot, emit) and (lacking := shortfall(job.bot)):
                    _log.warning("%s: %s", job.bot.name, lacking)
            case CheckJob():
                await _check(job, emit)
            case SittingJob():
                await _play(job, emit, core)
            case SharedJob():
                confine([core])
                await play_shared(job, emit)
            case _:
                assert_never(job)
    except BotChanged as error:
        return Done(Failure("changed", str(error), error.name))
    except _NoLongerBuilds as error:
        return Done(Failure("input", str(error), error.name))
    except PackagesUnavailable as error:
        return Done(Failure("packages", str(error)))
    except (InputError, GameError) as error:
        return Done(Failure("input", str(error)))
    except Exception:
        return Done(Failure("ours", traceback.format_exc()))
    return Done()


async def _build(bot: Bot, emit: Emit, retry: bool = True) -> str | None:
    """Gives what went wrong, if anything did."""
    try:
        if not_installed := await prepare(bot, retry=retry):
            await _require_start(bot, not_installed)
    except BuildFailed as failure:
        emit(BuildFailure(bot.name, str(failure)))
        return str(failure)
    return None


async def _require_start(bot: Bot, not_installed: NotInstalled) -> None:
    """A bot that cannot do without its packages has failed its build, and is given no sitting."""
    async with Launcher(bot, CappedLog()) as launcher:
        try:
            await launcher.start()
        except Fault as fault:
            raise not_installed.fatal(bot.name, f"it {fault.detail}") from None


async def _check(job: CheckJob, emit: Emit) -> None:
    candidate = Candidate(job.bot, job.move_time_ms, job.reserve_ms)
    try:
        failure = await _build(job.bot, emit)
        if not failure and (lacking := shortfall(job.bot)):
            emit(CheckStep("packages", True, f"it may need only some of them\n{lacking}"))
        await Check(candidate, job.games, emit).run(failure)
    finally:
        await candidate.close()


async def _play(job: SittingJob, emit: Emit, core: int) -> None:
    bots = bots_of(job)
    for bot in bots:
        if bot.problem is None and (words := await _build(bot, emit, retry=False)):
            raise _NoLongerBuilds(bot.name, words)
    if len(bots) == len(job.seats):
        confine([core])

    def invite(address: str, token: str) -> None:
        emit(Invitation(address, token))

    def guest(seat: int, kind: GuestSeat) -> Guest:
        if kind.timed:
            return Guest(seat, job.terms, invite)
        return Person(seat, job.terms, invite, lambda deals: emit(DealsSoFar(deals)))

    players = [who if isinstance(who, Bot) else guest(n, who) for n, who in enumerate(job.seats)]
    report_fault = fault_reporter(emit)
    in_person = any(isinstance(player, Person) for player in players)

    def drop(fault: GameFault) -> None:
        if in_person:
            raise GameError(str(fault))
        report_fault(fault)

    # A person's match is not rated, so an edit to the bot need not cost its result.
    record = VersionCheck([] if in_person else bots, emit)
    sitting = Sitting(job.terms, players, job.matches, job.tables, record, on_drop=drop)
    try:
        await sitting.play()
    except SandboxError:
        # A script that has gone cannot be copied into its sandbox.
        for bot in bots:
            check_unchanged(bot)
        raise
    finally:
        for player, fault in zip(sitting.players, sitting.start_faults, strict=True):
            slow = fault.detail if isinstance(fault, SlowStart) else None
            emit(SeatReport(player.seat, player.log.text(), fault is None, slow))
