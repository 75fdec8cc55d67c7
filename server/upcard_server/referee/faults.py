"""A bot's fault, as opposed to one of ours."""

from __future__ import annotations

import re

from upcard_server.bots.process.bot_process import BotProcess
from upcard_server.records import Reason

_REFUSED_MEMORY = re.compile(
    r"MemoryError|out of memory|Cannot allocate memory|allocation failed|"
    r"memory allocation of \d+ bytes failed|bad_alloc"
)
"""What runtimes say when one allocation is so large that it is refused outright."""


class Fault(Exception):
    """The bot's process cannot go on."""

    def __init__(self, reason: Reason, detail: str, turn_id: int | None = None) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail
        self.turn_id = turn_id
        """The turn to blame, if that is known."""


class NoHello(Fault):
    """The bot's program ran, but was not let in."""


class SlowStart(NoHello):
    """A failure to start that took the whole start-up limit to find out."""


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
