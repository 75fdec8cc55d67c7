"""Descriptors for a file in memory and for a process, straight from Linux.

A Python that was built against old headers, as conda-forge's is, lacks its own calls for these.
"""

from __future__ import annotations

import ctypes
import os
import platform

_MEMFD_CREATE = {"x86_64": 319, "aarch64": 279}
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434
_MFD_CLOEXEC = 1


def memfd_create(name: str) -> int:
    """As `os.memfd_create`."""
    return _call(_MEMFD_CREATE[platform.machine()], name.encode(), _MFD_CLOEXEC)


def pidfd_open(pid: int) -> int:
    """As `os.pidfd_open`."""
    return _call(_PIDFD_OPEN, pid, 0)


def pidfd_send_signal(pidfd: int, signal: int) -> None:
    """As `signal.pidfd_send_signal`."""
    _call(_PIDFD_SEND_SIGNAL, pidfd, signal, 0, 0)


def _call(*arguments: int | bytes) -> int:
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
