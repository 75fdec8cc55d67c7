"""The processes in one sandbox, found anew only when its own /proc shows a change."""

from __future__ import annotations

import os
import signal
from contextlib import suppress

from upcard_server.bots.process.linux_children import descendant_ids

_PAUSE_PASSES = 8


class Members:
    """All below the sandbox's `first` process. `proc` is its /proc, held open."""

    def __init__(self, first: int, proc: int) -> None:
        self._first, self._proc = first, proc
        self._ids: list[int] = []
        self._listed: list[tuple[str, int]] | None = None
        """The listing that `_ids` is known to match."""

    def ids(self) -> list[int]:
        """As this machine numbers them."""
        listing = self._listing()
        if listing != self._listed:
            self._ids = list(descendant_ids(self._first))
            # A walk misses a process that is handed to another parent meanwhile.
            whole = len(self._ids) + 1 == len(listing) and self._listing() == listing
            self._listed = listing if whole else None
        return self._ids

    def pause(self) -> None:
        """Stop every one, detached or not."""
        for pid in self.ids():
            _send(pid, signal.SIGSTOP)
        if self._listing() == self._listed:
            return
        stopped = set[int]()
        # One may have forked just before it was stopped.
        for _ in range(_PAUSE_PASSES):
            before = len(stopped)
            for pid in descendant_ids(self._first):
                _send(pid, signal.SIGSTOP)
                stopped.add(pid)
            if len(stopped) == before:
                break

    def resume(self) -> None:
        """Undo `pause`."""
        for pid in self.ids():
            _send(pid, signal.SIGCONT)

    def _listing(self) -> list[tuple[str, int]]:
        """The inode tells a process from a later one with the same number."""
        with os.scandir(self._proc) as entries:
            return [(entry.name, entry.inode()) for entry in entries if entry.name.isdigit()]


def _send(pid: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)
