"""Finds, measures and ends a process's descendants, on any system."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

import psutil


def descendants(pid: int) -> list[psutil.Process]:
    """Every process below this one."""
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def with_descendants(pid: int) -> list[psutil.Process]:
    """This process, unless it has gone, and every one below it."""
    try:
        return [psutil.Process(pid), *descendants(pid)]
    except psutil.Error:
        return []


def own_memory(pid: int) -> int:
    """The resident bytes of a process and its descendants. Linux leaves out what they share."""
    total = 0
    for process in with_descendants(pid):
        with suppress(psutil.Error):
            memory = process.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total


def kill_all(processes: Iterable[psutil.Process]) -> None:
    """Kill each, unless it has gone already."""
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
