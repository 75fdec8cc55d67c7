"""Linux's own: a worker is a subreaper, so no descendant can get away."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

from upcard_server.bots.process.linux_children import descendant_ids
from upcard_server.bots.process.linux_cores import claim_core, confine, cores
from upcard_server.bots.process.linux_forking import ForkServer
from upcard_server.bots.process.linux_load import LoadMeter
from upcard_server.bots.process.posix import Command, wait_for_inner
from upcard_server.bots.process.process_tree import descendants, kill_all

assert sys.platform == "linux"

__all__ = ["LoadMeter", "claim_core", "confine", "cores"]

CAN_HOST = True
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_fork_server: ForkServer | None = None


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def adopt_orphans() -> None:
    """From now on, let `end_descendants` find processes that have detached."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def end_descendants() -> None:
    """Kill and reap everything below this process, but for its fork server."""
    while True:
        spared = _fork_server and _fork_server.pid
        try:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                if list(descendant_ids(os.getpid())) == [spared]:
                    return
                kill_all(child for child in descendants(os.getpid()) if child.pid != spared)
        except ChildProcessError:
            return


def fork_python(line: str, folder: Path, env: Mapping[str, str]) -> Command | None:
    """The command started the quick way, if this is a worker and that suits the command."""
    return _fork_server.start(line, folder, env) if _fork_server else None


def supervise(work: Callable[[], None]) -> NoReturn:
    """Do a worker's work in an inner process. The outer one ends its bots, even if it is killed."""
    global _fork_server
    adopt_orphans()
    # Forking is safe only because gRPC has not been loaded yet.
    if inner := os.fork():
        wait_for_inner(inner)
    else:
        # So that no signal to a process group takes both at once.
        os.setpgid(0, 0)
        adopt_orphans()
        _prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
        _fork_server = ForkServer()
        work()
        _fork_server = None
    end_descendants()
    os._exit(0)
