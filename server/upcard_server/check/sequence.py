"""The steps of a check in order: what each depends on, and the fix if it fails."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from upcard.games.base import GameError
from upcard_server.bots.advice import fix_for
from upcard_server.bots.process import system
from upcard_server.check import trials
from upcard_server.check.candidate import Candidate
from upcard_server.check.positions import MID_MATCH, DoesNotApply, rare_turns
from upcard_server.check.step import CheckStep
from upcard_server.game_spec import GameSpec
from upcard_server.games.loading import rules_of
from upcard_server.records import Reason
from upcard_server.referee.faults import Fault, NeverCalled, NoHello, SlowStart
from upcard_server.referee.game_fault import GameFault
from upcard_server.referee.launch import START_SECONDS
from upcard_server.text import count

_BUILD_FIX = "Install what is missing or correct the error, until the build command works by hand."
_START_FIX = "Correct the error, or the command that starts the bot."
_CALL_FIX = (
    "The bot must connect to UPCARD_ADDRESS and keep running. "
    "A Python bot does so by calling upcard.run(choose)."
)
_SLOW_FIX = (
    f"A bot has {START_SECONDS} s to start and call the referee, which a Python bot does in "
    "upcard.run(choose). Do less before that: train or compute tables beforehand, and load them."
)
_CLOCK_FIX = "Answer every turn within turn.move_time_ms. The reserve has to last a whole match."
_MEMORY_FIX = "Use less memory, or ask the host for more."
_PLAY_FIXES = {
    Reason.MEMORY: _MEMORY_FIX,
    Reason.ILLEGAL: "Answer with one of the turn's legal_moves.",
    Reason.TIMEOUT: _CLOCK_FIX,
    Reason.PROTOCOL: "Send one hello, and then exactly one answer to each turn, with its id.",
}
_CRASH_FIX = "Correct the error. To watch it happen in a debugger, use `upcard listen`."
_GAME_FAULT = "the game raised an error, which is no fault of this bot's"
_UNIX_SOCKET = "unix socket"
_UNIX_FIX = (
    'UPCARD_ADDRESS may be "unix:/PATH". Give it to your gRPC library as the whole target, '
    "or connect to that path yourself."
)
_UNIX_LATER = "a competition will test it, on Linux"
_LAST_STEPS = (
    (
        "batches",
        trials.batches,
        "Answer every turn in a response, and send each answer as soon as it is ready. "
        "Or set max_tables to 1 in the hello. "
        "In Python, choose_batch must work for a list of any length.",
    ),
    (
        "unknown fields",
        trials.unknown_fields,
        "Later releases add fields and enum values. Ignore those that you do not know, and give "
        "every switch on an enum a default.",
    ),
    (
        "clean exit",
        trials.clean_exit,
        "Exit with status 0 as soon as a response holds a dismissal, or the stream ends.",
    ),
)


class Check:
    """Runs every step that can be run, and reports the rest as skipped."""

    def __init__(
        self,
        candidate: Candidate,
        games: Sequence[GameSpec],
        emit: Callable[[CheckStep | GameFault], None],
    ) -> None:
        self._candidate, self._games, self._emit = candidate, games, emit

    async def run(self, build_failure: str | None) -> None:
        """Emit each step as it ends, starting with how the bot's build went."""
        candidate = self._candidate
        if build_failure:
            fix = fix_for(candidate.bot, build_failure, building=True) or _BUILD_FIX
            self._emit(CheckStep("build", False, build_failure, fix))
        else:
            built = "built" if candidate.bot.build else "nothing to build"
            self._emit(CheckStep("build", True, built))
        no_start = await self._start("build" if build_failure else None)
        playable, no_play = None, no_start
        for game in self._games:
            no_match, failed = await self._matches_and_restart(game, no_start)
            playable, no_play = (playable, no_match) if no_match else (game, no_play)
            # The rare positions come from the middle of a match too.
            for kind in rare_turns(rules_of(game)):
                trial = partial(trials.position, candidate, game, kind)
                await self._try(f"{game}: {kind.name}", trial, failed, kind.fix)
        blocker = None if playable else no_play
        for name, last, fix in _LAST_STEPS:
            await self._try(
                name, partial(last, candidate, playable or self._games[0]), blocker, fix
            )
        await self._unix_socket(playable or self._games[0], blocker)
        await self._try("clock", partial(trials.clock, candidate), blocker)

    async def _start(self, blocker: str | None) -> str | None:
        if blocker:
            self._skip("start", blocker)
            return self._skip("hello", blocker)
        started = CheckStep("start", True, "its command ran")
        try:
            await self._candidate.start(self._games[0])
        except NoHello as fault:
            self._emit(started)
            self._emit(CheckStep("hello", False, fault.detail, _start_fix(fault)))
            return "hello"
        except Fault as fault:
            self._emit(CheckStep("start", False, fault.detail, _start_fix(fault)))
            return self._skip("hello", "start")
        self._emit(started)
        self._emit(CheckStep("hello", True, f"takes {count(self._candidate.max_tables, 'table')}"))
        return None

    async def _matches_and_restart(
        self, game: GameSpec, blocker: str | None
    ) -> tuple[str | None, str | None]:
        """Both steps' results. The restart is reported second, but is played first: it needs a
        new process, and the matches can then go on in that one.
        """
        candidate, name = self._candidate, f"{game}: restart"
        held: list[CheckStep | GameFault] = []
        no_restart = await Check(candidate, [game], held.append)._try(
            name, partial(trials.restart, candidate, game), blocker, MID_MATCH.fix
        )
        if failed := await self._try(game.name, partial(trials.matches, candidate, game), blocker):
            return failed, self._skip(name, failed)
        for event in held:
            self._emit(event)
        return None, no_restart

    async def _try(
        self, name: str, trial: Callable[[], Awaitable[str]], blocker: str | None, fix: str = ""
    ) -> str | None:
        """Run a step. Like `blocker`, the result names the step that failed, if any did."""
        if blocker:
            return self._skip(name, blocker)
        try:
            self._emit(CheckStep(name, True, await trial()))
        except Fault as fault:
            fix = fault.fix or fix or _PLAY_FIXES.get(fault.reason, _CRASH_FIX)
            self._emit(CheckStep(name, False, fault.detail, fix))
            return name
        except DoesNotApply as reason:
            self._emit(CheckStep(name, None, str(reason)))
        except GameError as error:
            await self._excuse(name, error)
            return name
        return None

    async def _excuse(self, name: str, error: GameError) -> None:
        """An entrant reads the steps, so the error goes apart from them."""
        await self._candidate.close()
        self._emit(CheckStep(name, None, _GAME_FAULT))
        self._emit(GameFault(str(error)))

    async def _unix_socket(self, game: GameSpec, blocker: str | None) -> None:
        """Only the sandbox needs one, so it cannot fail where there is no sandbox.

        A library may have unix sockets on Linux alone, and then the bot is right as it is.
        """
        if blocker:
            self._skip(_UNIX_SOCKET, blocker)
            return
        if not system.UNIX_SOCKETS:
            detail = f"cannot be tried on this system; {_UNIX_LATER}\n{_UNIX_FIX}"
            self._emit(CheckStep(_UNIX_SOCKET, None, detail))
            return
        try:
            step = CheckStep(_UNIX_SOCKET, True, await trials.unix_socket(self._candidate, game))
        except GameError as error:
            await self._excuse(_UNIX_SOCKET, error)
            return
        except Fault as fault:
            if system.CAN_HOST:
                # Not the fault's own fix: a path that is taken for a host looks like other errors.
                step = CheckStep(_UNIX_SOCKET, False, fault.detail, _UNIX_FIX)
            else:
                detail = f"did not work, and is not needed on this system; {_UNIX_LATER}"
                step = CheckStep(_UNIX_SOCKET, None, f"{detail}\n{fault.detail}\n{_UNIX_FIX}")
        self._emit(step)

    def _skip(self, name: str, blocker: str) -> str:
        self._emit(CheckStep(name, None, f'needs "{blocker}" to pass'))
        return blocker


def _start_fix(fault: Fault) -> str:
    if fault.fix:
        return fault.fix
    if fault.reason is Reason.MEMORY:
        return _MEMORY_FIX
    if isinstance(fault, SlowStart):
        return _SLOW_FIX
    return _CALL_FIX if isinstance(fault, NeverCalled) else _START_FIX
