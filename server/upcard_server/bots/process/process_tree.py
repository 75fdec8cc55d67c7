"""Keeps hold of a process's descendants, however they try to get away."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
LISTS_CHILDREN = Path("/proc/thread-self/children").exists()
"""Most kernels do, which is far quicker than a search of all processes."""


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def adopt_orphans() -> None:
    """Make detached descendants children of this process, where they can be found (Linux)."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def stop_with_parent() -> None:
    """Ask for SIGTERM when the parent dies (Linux)."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def descendants(pid: int) -> list[psutil.Process]:
    """Every process below this one."""
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def descendant_ids(pid: int) -> Iterator[int]:
    """The ids of `descendants`, quickly. Each is given before its own children are looked up."""
    if not LISTS_CHILDREN:
        yield from (child.pid for child in descendants(pid))
        return
    parents = [pid]
    while parents:
        children: list[int] = []
        with suppress(OSError):
            for thread in Path(f"/proc/{parents.pop()}/task").iterdir():
                with suppress(OSError):
                    children += map(int, (thread / "children").read_bytes().split())
        yield from children
        parents += children


def kill_all(processes: list[psutil.Process]) -> None:
    """Send each SIGKILL, unless it has gone already."""
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def end_descendants() -> None:
    """Kill and reap everything below this process."""
    while True:
        try:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                kill_all(descendants(os.getpid()))
        except ChildProcessError:
            return
