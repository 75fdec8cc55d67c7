"""A bot's fault, as opposed to one of ours."""

from __future__ import annotations

import re

from upcard_server.bots.advice import MAX_OUTPUT, fix_for
from upcard_server.bots.bot import Bot
from upcard_server.bots.process.bot_process import BotProcess
from upcard_server.records import Explanation, Reason

_REFUSED_MEMORY = re.compile(
    r"MemoryError|out of memory|Cannot allocate memory|allocation failed|"
    r"memory allocation of \d+ bytes failed|bad_alloc"
)
"""What runtimes say when one allocation is so large that it is refused outright."""


class Fault(Exception):
    """The bot's process cannot go on."""

    def __init__(
        self, reason: Reason, detail: str, turn_id: int | None = None, *, fix: str = ""
    ) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail
        self.turn_id = turn_id
        """The turn to blame, if that is known."""
        self.fix = fix
        """What the author should do, if the cause is known."""

    @property
    def explained(self) -> str:
        """The detail with the fix, as a forfeit has it."""
        return str(Explanation(self.detail, self.fix))


class NeverCalled(Fault):
    """The bot's program ended with no error, and without having called the referee."""


class NoHello(Fault):
    """The bot's program ran, but was not let in."""


class BatchTooLong(Fault):
    """Turns on a shared clock still had time, but the bot may have hung. It costs no match."""


class SlowStart(NoHello):
    """A failure to start that took the whole start-up limit to find out."""


def crash_fix(bot: Bot, process: BotProcess, error: str = "") -> str:
    """The fix that a process's output points to. `error` is what it sent in place of a move."""
    # More lines than a fault quotes: Java and Node put the cause above a long stack.
    output = process.last_words(80, MAX_OUTPUT)
    return fix_for(bot, output if error in output else f"{output}\n{error}")


def blame_memory(fault: Fault, process: BotProcess | None) -> None:
    """Name the cause of a fault that came of the sandbox's limit on memory."""
    if not process or not process.sandbox:
        return
    process.check_memory()
    if process.excess:
        fault.reason, fault.detail = Reason.MEMORY, process.excess
    elif fault.reason is Reason.CRASH and _REFUSED_MEMORY.search(fault.detail):
        limit = process.sandbox.limits.memory_mb
        asked = f"asked for more memory than it could have; the limit is {limit:,} MB"
        fault.reason, fault.detail = Reason.MEMORY, f"{asked}\n{fault.detail}"
