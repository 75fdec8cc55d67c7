"""Keeps a bot with a crowd of busy threads to about one thread's share of its core."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_CROWD = 12
"""More than any runtime keeps busy by itself on one core."""
_WEIGHT_OF_A_STEP = 1.25
"""Each step of niceness divides a thread's share by this."""


def restrain(pids: Iterable[int]) -> None:
    """Lower the priority of all their threads if many want to run, lest the referee starve."""
    threads: list[str] = []
    for pid in pids:
        with suppress(OSError):
            threads += os.listdir(f"/proc/{pid}/task")  # noqa: PTH208
    if len(threads) < _CROWD or (busy := sum(map(_is_busy, threads))) < _CROWD:
        return
    niceness = os.getpriority(os.PRIO_PROCESS, 0) + round(math.log(busy, _WEIGHT_OF_A_STEP))
    for thread in map(int, threads):
        with suppress(OSError):
            if os.getpriority(os.PRIO_PROCESS, thread) < niceness:
                os.setpriority(os.PRIO_PROCESS, thread, niceness)


def _is_busy(thread: str) -> bool:
    try:
        stat = Path(f"/proc/{thread}/task/{thread}/stat").read_bytes()
    except OSError:
        return False
    return stat.rpartition(b") ")[2].startswith(b"R")
