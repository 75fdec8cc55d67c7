"""macOS's own, which suits any POSIX system: descendants are known by their environment."""

from __future__ import annotations

import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import NoReturn

import psutil

from upcard_server.bots.process.load_estimate import LoadEstimate
from upcard_server.bots.process.posix import Command, wait_for_inner
from upcard_server.bots.process.process_tree import descendants, kill_all

assert sys.platform != "win32"

CAN_HOST = False
_OWNERS = "_UPCARD_OWNERS"
"""An environment variable with a mark of each process that is to end whoever inherits it."""
_INNER = "_UPCARD_INNER"
_MARK = secrets.token_hex(8)


def adopt_orphans() -> None:
    """From now on, let `end_descendants` find processes that have detached."""
    owners = os.environ.get(_OWNERS, "").split()
    os.environ[_OWNERS] = " ".join(dict.fromkeys([*owners, _MARK]))


def end_descendants() -> None:
    """Kill and reap everything below this process, or that has its mark."""
    while left := list(filter(_is_alive, {*descendants(os.getpid()), *_marked()})):
        kill_all(left)
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _marked() -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        # psutil 7.2.2 raises SystemError for some processes whose environment it cannot read.
        with suppress(psutil.Error, OSError, SystemError):
            if process.pid != os.getpid() and _MARK in process.environ().get(_OWNERS, ""):
                found.append(process)
    return found


def _is_alive(process: psutil.Process) -> bool:
    """One that we may not signal counts as gone, since waiting for it would have no end."""
    with suppress(psutil.Error):
        process.send_signal(0)
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False


def supervise(work: Callable[[], None]) -> NoReturn:
    """Do a worker's work in an inner process. The outer one ends its bots, even if it is killed."""
    adopt_orphans()
    if os.environ.pop(_INNER, None):
        work()
    else:
        # A new interpreter, since Apple's libraries do not survive a fork.
        words, env = [sys.executable, *sys.orig_argv[1:]], {**os.environ, _INNER: "1"}
        inner = subprocess.Popen(words, env=env, close_fds=False, process_group=0)
        wait_for_inner(inner.pid)
    end_descendants()
    os._exit(0)


def fork_python(line: str, folder: Path, env: Mapping[str, str]) -> Command | None:
    """Apple's libraries do not survive a fork."""
    return None


@cache
def cores() -> list[int]:
    """As many as there are performance cores: a bot on an efficiency core would lose on time."""
    with suppress(OSError, ValueError):
        ask = ["/usr/sbin/sysctl", "-n", "hw.perflevel0.logicalcpu"]
        return list(range(int(subprocess.run(ask, capture_output=True).stdout)))
    return list(range(os.cpu_count() or 1))


def claim_core(among: Sequence[int]) -> AbstractContextManager[int]:
    """Any will do, since `confine` cannot hold a process to it."""
    return nullcontext(among[0])


def confine(allowed: Sequence[int]) -> None:
    """macOS lets no process choose its cores."""


class LoadMeter(LoadEstimate):
    """A bot may run on any core, so it waits only while none is idle."""

    def _idle(self) -> float:
        # The total for all cores comes from a cache, and may be a second old.
        return float(sum(core.idle for core in psutil.cpu_times(percpu=True)))
