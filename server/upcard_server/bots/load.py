"""How long a bot has been kept from the processor by others, as Linux counts it."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from time import monotonic

from upcard_server.bots.family import descendants

_MAX_THREADS = 500


class LoadMeter:
    """Measures from the moment when it is made. Elsewhere than on Linux it reads zero."""

    def __init__(self, pid: int) -> None:
        self._pids = [pid, *(child.pid for child in descendants(pid))]
        self._began = monotonic()
        self._first = self._sample()

    def kept_waiting(self) -> float:
        """The seconds for which the bot was ready to run while somebody else had the core."""
        ran = waited = 0
        for thread, (run_ns, wait_ns) in self._sample().items():
            run_before, wait_before = self._first.get(thread, (0, 0))
            ran += run_ns - run_before
            waited += wait_ns - wait_before
        # Threads of one bot also wait for each other: only time in which none of them ran counts.
        return max(0.0, min(waited / 1e9, monotonic() - self._began - ran / 1e9))

    def _sample(self) -> dict[Path, tuple[int, int]]:
        sample: dict[Path, tuple[int, int]] = {}
        for pid in self._pids:
            with suppress(OSError):
                for thread in Path(f"/proc/{pid}/task").iterdir():
                    run_ns, wait_ns, _ = (thread / "schedstat").read_bytes().split()
                    sample[thread] = int(run_ns), int(wait_ns)
                    if len(sample) == _MAX_THREADS:
                        return sample
        return sample
