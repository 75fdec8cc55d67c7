"""Lists a process's descendants from /proc, and names the clock of each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from upcard_server.bots.process.process_tree import descendants

LISTS_CHILDREN = Path("/proc/thread-self/children").exists()
"""Most kernels do, which is far quicker than a search of all processes."""


def processor_clock(pid: int) -> int:
    """The id that clock_getcpuclockid(3) gives, which Python does not offer."""
    return ~pid << 3 | 2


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
