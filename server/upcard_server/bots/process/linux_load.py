"""How long a bot has been kept from the processor by others, as Linux counts it."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from upcard_server.bots.process.linux_children import LISTS_CHILDREN, processor_clock
from upcard_server.bots.process.process_tree import descendants

assert sys.platform == "linux"

_MAX_THREADS = 5000
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")


class LoadMeter:
    """Measures from the moment when it is made."""

    def __init__(self, pid: int) -> None:
        self._pids = [pid]
        if not LISTS_CHILDREN:
            self._pids += [child.pid for child in descendants(pid)]
        self._began = time.monotonic()
        self._ran, self._waits = self._sample()

    def kept_waiting(self) -> float:
        """The seconds for which the bot was ready to run while somebody else had the core."""
        ran, waits = self._sample()
        waited = sum(wait - self._waits.get(thread, 0) for thread, wait in waits.items())
        # Threads of one bot also wait for each other: only time in which none of them ran counts.
        return max(0.0, min(waited, time.monotonic() - self._began - (ran - self._ran)))

    def _sample(self) -> tuple[float, dict[Path, float]]:
        """The seconds that the process tree has run, and those that each thread has waited."""
        ran, waits, pids = 0.0, dict[Path, float](), list(self._pids)
        while pids:
            pid = pids.pop()
            with suppress(OSError):
                ran += _processor_time(pid)
                for thread in Path(f"/proc/{pid}/task").iterdir():
                    if len(waits) == _MAX_THREADS:
                        return ran, waits
                    with suppress(OSError):
                        waits[thread] = int((thread / "schedstat").read_bytes().split()[1]) / 1e9
                        if LISTS_CHILDREN:
                            pids += map(int, (thread / "children").read_bytes().split())
        return ran, waits


def _processor_time(pid: int) -> float:
    """With that of threads and children that have ended, which would pass for others' load."""
    fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    ended_children = (int(fields[13]) + int(fields[14])) / _TICKS_A_SECOND
    return time.clock_gettime(processor_clock(pid)) + ended_children
