"""Starts a bot and waits for its hello: for a sitting, the check, practice and `reproduce`."""

from __future__ import annotations

from collections.abc import Callable

from upcard.params import variable
from upcard_server.bots.bot import Bot
from upcard_server.bots.process.bot_process import BotProcess
from upcard_server.bots.process.log import CappedLog
from upcard_server.records import Reason
from upcard_server.referee.clock import Stopwatch
from upcard_server.referee.faults import Fault, NeverCalled, NoHello, SlowStart, crash_fix
from upcard_server.referee.listener import BotListener
from upcard_server.referee.stream import Stream

START_SECONDS = 10
EXIT_SECONDS = 1
_HELLO_FIX = (
    "Call RefereeService.Play at UPCARD_ADDRESS, without TLS, and send a request that holds only a "
    "hello, with UPCARD_TOKEN as its token."
)
_UNFIT_TO_FORK: set[Bot] = set()


class Launcher:
    """A listener, and the bot's processes that call it, one after another.

    With `fork`, the first may be a fork. If that does not get as far as a hello, the bot is started
    again as usual, since the fork may be to blame.
    """

    def __init__(
        self,
        bot: Bot,
        log: CappedLog,
        *,
        unix: bool = False,
        listener: BotListener | None = None,
        fork: bool = False,
    ) -> None:
        self._bot, self._log, self._fork = bot, log, fork
        self._unix, self._listener = unix or bot.sandbox is not None, listener
        self.process: BotProcess | None = None
        """The latest, from the moment that it starts."""

    async def __aenter__(self) -> Launcher:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def listen(self) -> BotListener:
        """The listener, which is made only now: a bot that never starts then holds no socket."""
        self._listener = self._listener or BotListener(self._unix)
        await self._listener.open()
        return self._listener

    async def start(
        self,
        seconds: float = START_SECONDS,
        *,
        terminal: bool = False,
        on_wait: Callable[[], None] = lambda: None,
    ) -> tuple[BotProcess, Stream]:
        """A new process that has said hello in time. Raises `Fault`, with the process ended.

        `on_wait` is called at each tick of the wait.
        """
        bot, listener = self._bot, await self.listen()
        if self.process:
            self._log.note("started again")
        env = {"UPCARD_ADDRESS": listener.address, "UPCARD_TOKEN": listener.issue_token()}
        env |= {variable(key): value for key, value in bot.params}
        fork = self._fork and not self.process and bot not in _UNFIT_TO_FORK
        process = BotProcess(bot, bot.command, env, self._log, terminal=terminal, fork=fork)
        self.process = process
        watch = Stopwatch(seconds, process.pid)
        while watch.used < seconds and process.status is None:
            if stream := await watch.tick(listener.arrivals):
                return process, stream
            on_wait()
        if process.is_forked:
            process.kill()
            _UNFIT_TO_FORK.add(bot)
            return await self.start(seconds, on_wait=on_wait)
        slow, reason, refusal = process.status is None, Reason.NO_START, listener.handshake_error
        detail = f"no hello within {seconds:g} s" if slow else f"{process.ending()} at start-up"
        silent = not refusal and process.status == 0
        if refusal:
            reason, detail = refusal.reason, f"{refusal.detail}; {detail}"
        elif silent:
            detail += ", without calling the referee (in Python: upcard.run(choose))"
        process.kill()
        if process.excess:
            reason, detail = Reason.MEMORY, f"{process.excess}, at start-up"
        kind = SlowStart if slow else NoHello if refusal else NeverCalled if silent else Fault
        fix = "" if slow or process.excess else crash_fix(bot, process)
        if refusal and not fix and not process.excess:
            fix = _HELLO_FIX
        raise kind(reason, f"{detail}\n{process.last_words()}".strip(), fix=fix)

    def kill(self) -> None:
        """End the process, if there is one."""
        if self.process:
            self.process.kill()

    async def close(self) -> None:
        """Leave nothing running or listening."""
        self.kill()
        if self._listener:
            await self._listener.close()
