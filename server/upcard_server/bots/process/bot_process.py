"""One running command of a bot's: its environment, its output and its end."""

from __future__ import annotations

import asyncio
import os
import re
import shlex
from collections.abc import Mapping
from itertools import count

from upcard_server.bots.bot import Bot
from upcard_server.bots.process import system
from upcard_server.bots.process.log import CappedLog
from upcard_server.bots.process.process_tree import own_memory
from upcard_server.bots.python.environment import python_of, python_path, shortfall
from upcard_server.bots.sandbox.bubblewrap import Sandbox

_POLL_SECONDS = 0.003
_WATCH_SECONDS = 0.05
_MOST_STRETCHED = 10
_PAUSED_TICKS = 4
"""A core may have dozens of paused sandboxes, so each is watched that much less often."""
_UNWATCHED_SECONDS = 0.025
"""The processor time after which a paused sandbox is looked at. It can grow only while it runs."""


def _with_python(bot: Bot, command: str) -> str:
    """One of the bot's commands, with the interpreter that its `python` stands for."""
    if bot.own_python:
        python = shlex.quote(str(python_of(bot)))
        command = re.sub(r"^python3?(?=\s)", lambda _: python, command)
    return command


def _environment(bot: Bot, extra: Mapping[str, str]) -> dict[str, str]:
    """The user's environment, less Upcard's own settings, plus `extra`."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("UPCARD_")}
    paths = [python_path(bot), env.get("PATH", os.defpath)]
    env["PATH"] = os.pathsep.join(paths if bot.own_python else paths[::-1])
    # gRPC libraries would send even loopback traffic to a proxy, and each has its own way out.
    for key in ("no_grpc_proxy", "no_proxy", "NO_PROXY"):
        env[key] = ",".join(filter(None, ["127.0.0.1,localhost", env.get(key)]))
    # A fixed hash seed, so that a bot which iterates over a set plays the same each time.
    env.setdefault("PYTHONHASHSEED", "0")
    return {**env, "PYTHONUNBUFFERED": "1", **extra}


class BotProcess:
    """A command with all that it starts, and its stdout and stderr going to a log.

    With `terminal` it shares our input and output instead, unless it is sandboxed.
    With `fork`, a Python script may be started from the worker's fork server.
    """

    def __init__(
        self,
        bot: Bot,
        command: str,
        env: Mapping[str, str],
        log: CappedLog,
        building: bool = False,
        terminal: bool = False,
        fork: bool = False,
    ) -> None:
        self._log, self._log_start = log, log.written
        if lacking := shortfall(bot):
            log.note(lacking)
        line = _with_python(bot, command)
        self.sandbox = Sandbox(bot, ["/bin/sh", "-c", line], env, building) if bot.sandbox else None
        self._building, self._killed, self._paused = building, False, False
        self._ran_when_watched, self._paused_ticks = 0.0, count()
        self.excess: str | None = None
        """How much memory it used, in words, if it was ended for that."""
        env = _environment(bot, env)
        forked = system.fork_python(line, bot.directory, env) if fork and not bot.sandbox else None
        self.is_forked = forked is not None
        self._command = self.sandbox or forked or system.Command(line, bot.directory, env, terminal)
        self._popen, self.pid = self._command.popen, self._command.popen.pid
        self._output = system.Output(self._popen.stdout, log) if self._popen.stdout else None
        self._watch()

    @property
    def status(self) -> int | None:
        """The exit status, negative for a signal; None while it runs."""
        return self._popen.poll()

    def ending(self) -> str:
        """How it ended, in words."""
        return self.excess or system.ending(self.status or 0)

    def last_words(self, lines: int = 20, limit: int = 2000) -> str:
        """The end of what this process has printed."""
        self.drain()
        return self._log.last_words(self._log_start, lines, limit)

    def drain(self) -> None:
        """Bring the log up to date."""
        if self._output:
            self._output.drain()

    async def wait(self, seconds: float) -> bool:
        """Whether it exits within that time. Unless it is a build, a busy machine is excused."""
        loop = asyncio.get_running_loop()
        began, allowed = loop.time(), seconds
        load = system.LoadMeter(self.pid) if self.status is None and not self._building else None
        while self.status is None and loop.time() - began < allowed:
            await asyncio.sleep(_POLL_SECONDS)
            if load and loop.time() - began >= allowed:
                allowed = min(seconds + load.kept_waiting(), seconds * _MOST_STRETCHED)
        return self.status is not None

    def pause(self) -> None:
        """Stop it, with its children. Outside the sandbox, those that have detached go on."""
        if not self._killed:
            self._paused = True
            self._command.pause()

    def resume(self) -> None:
        """Undo any `pause`."""
        if self._paused and not self._killed:
            self._paused = False
            self._command.resume()

    def memory(self) -> int:
        """The bytes that it holds, with its children."""
        return self.sandbox.memory() if self.sandbox else own_memory(self.pid)

    def kill(self) -> None:
        """End it, with its children, and collect its last output."""
        if self._killed:
            return
        self._killed = True
        self._command.close()
        self._popen.wait()
        if self._output:
            self._output.close()

    def check_memory(self) -> None:
        """End a sandboxed process that is over its limit, and set `excess`."""
        if self.sandbox and not self.excess:
            self.excess = self.sandbox.excess_memory()
            if self.excess:
                self.sandbox.end()
                self._log.note(self.excess)

    def _watch(self) -> None:
        if self.sandbox and self.status is None:
            asyncio.get_running_loop().call_later(_WATCH_SECONDS, self._watch)
            if self._paused:
                if next(self._paused_ticks) % _PAUSED_TICKS:
                    return
                ran = self.sandbox.processor_time()
                if 0 <= ran - self._ran_when_watched < _UNWATCHED_SECONDS:
                    return
                self._ran_when_watched = ran
                # In case it has found a way to wake itself.
                self.sandbox.pause()
            if not self._building:
                self.sandbox.restrain()
            self.check_memory()
