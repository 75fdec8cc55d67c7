"""How much memory and processor time a sandbox's processes and files take."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from upcard_server.bots.process.linux_children import processor_clock

_FIGURES = re.compile(rb"^(\w+):\s+(\d+) kB$", re.MULTILINE)
_INODE_BYTES = 1024


def memory_over(limit: int, pids: Iterable[int], folders: Iterable[int]) -> int | None:
    """The bytes in use, if that is more than `limit`. `folders` are open tmpfs mounts.

    Pages of programs and libraries are left out: a bot's share of those depends on other bots.
    """
    files = sum(map(_stored, folders))
    statuses = dict(filter(None, map(_status, pids)))
    resident = {task: _resident(status) for task, status in statuses.items()}
    used = files + sum(resident.values())
    if used > limit:
        # Only now is it worth the walk through page tables that counts shared pages once.
        used = files + sum(_proportional(task, most) for task, most in resident.items())
    # The kernel's high-water mark shows what came and went between two looks.
    peaks = (status[b"VmHWM"] - status.get(b"RssFile", 0) for status in statuses.values())
    used = max([used, *peaks])
    return used if used > limit else None


def memory_used(pids: Iterable[int], folders: Iterable[int]) -> int:
    """The bytes in use, with pages that processes share counted for each of them."""
    statuses = filter(None, map(_status, pids))
    return sum(map(_stored, folders)) + sum(_resident(status) for _, status in statuses)


def processor_time(pids: Iterable[int]) -> float:
    """The seconds for which these have run."""
    seconds = 0.0
    for pid in pids:
        with suppress(OSError):
            seconds += time.clock_gettime(processor_clock(pid))
    return seconds


def _resident(status: dict[bytes, int]) -> int:
    return sum(status.get(key, 0) for key in (b"RssAnon", b"RssShmem", b"VmSwap"))


def _stored(folder: int) -> int:
    stats = os.fstatvfs(folder)
    inodes = stats.f_files - stats.f_ffree
    return (stats.f_blocks - stats.f_bfree) * stats.f_frsize + inodes * _INODE_BYTES


def _figures(path: Path) -> dict[bytes, int]:
    return {key: int(kb) * 1024 for key, kb in _FIGURES.findall(path.read_bytes())}


def _status(pid: int) -> tuple[Path, dict[bytes, int]] | None:
    """That of any living thread: a process whose first thread has ended reports nothing."""
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                if b"VmHWM" in (status := _figures(task / "status")):
                    return task, status
    return None


def _proportional(task: Path, resident: int) -> int:
    try:
        shares = _figures(task / "smaps_rollup")
    except PermissionError:
        return resident
    except OSError:
        return 0
    return sum(shares.get(key, 0) for key in (b"Pss_Anon", b"Pss_Shmem", b"SwapPss"))
