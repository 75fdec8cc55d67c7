"""Records which folders of the cache each running process counts on.

A lease is an empty file in a folder of its process's own. The process holds one lock for them all,
which the system releases when it ends, however that happens.
"""

from __future__ import annotations

import os
import secrets
import shutil
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

_POLL_SECONDS = 0.002
_HELD = ExitStack()
"""Never closed."""
_threads = threading.Lock()


class Leases:
    """Some of this process's leases, which end together."""

    def __init__(self) -> None:
        self._taken: set[tuple[_Holder, str]] = set()

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Every lease that this thread or task takes meanwhile is one of these."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def release(self) -> None:
        """End them. A folder stays leased for as long as anybody else counts on it."""
        with _threads:
            while self._taken:
                holder, name = self._taken.pop()
                holder.drop(name)

    def _take(self, folder: Path) -> bool:
        with _threads:
            holder = _holder(folder.parent, os.getpid())
            holder.record(folder.name)
            if new := (holder, folder.name) not in self._taken:
                self._taken.add((holder, folder.name))
                holder.counts[folder.name] += 1
        return new


_FOR_LIFE = Leases()
_current = ContextVar("leases", default=_FOR_LIFE)


@contextmanager
def leasing() -> Iterator[None]:
    """The leases that are taken in this block end with it, and not with the process."""
    leases = Leases()
    try:
        with leases.collecting():
            yield
    finally:
        leases.release()


def lease(folder: Path) -> bool:
    """Count on this folder until the process ends, or the `leasing` block. False if that is so."""
    return _current.get()._take(folder)


def lease_for_life(folder: Path) -> None:
    """Count on this folder until the process ends, even inside a `leasing` block."""
    _FOR_LIFE._take(folder)


@contextmanager
def no_new_leases(parent: Path) -> Iterator[None]:
    """Keep everybody from leasing what is in this folder. They wait, so be brief."""
    # It is slow to load, and a worker that referees scripts seldom gets here.
    from filelock import FileLock

    with FileLock(parent / "leases.lock").acquire(poll_interval=_POLL_SECONDS):
        yield


def is_leased(folder: Path) -> bool:
    """Whether a running process, which may be this one, counts on it. Ask in `no_new_leases`."""
    holders = _holders(folder.parent)
    return any((holder / folder.name).exists() and _survives(holder) for holder in holders)


def leased_in(parent: Path) -> set[str]:
    """The names of all that running processes count on in this folder, a moment ago."""
    with no_new_leases(parent):
        holders = list(filter(_survives, _holders(parent)))
    return {path.name for holder in holders for path in holder.glob("*")}


class _Holder:
    """One process's leases on what is in one folder."""

    def __init__(self, parent: Path) -> None:
        self._parent = parent
        self._folder: Path | None = None
        self.counts = Counter[str]()

    def record(self, name: str) -> None:
        if self._folder and (self._folder / name).exists():
            return
        self._parent.mkdir(parents=True, exist_ok=True)
        with no_new_leases(self._parent):
            # It is gone if the user has deleted the cache.
            if not (self._folder and self._folder.is_dir()):
                self._folder = self._move_in()
            (self._folder / name).touch()

    def drop(self, name: str) -> None:
        self.counts[name] -= 1
        if not self.counts[name]:
            del self.counts[name]
            assert self._folder
            with suppress(OSError):
                (self._folder / name).unlink()

    def _move_in(self) -> Path:
        from filelock import FileLock

        for holder in _holders(self._parent):
            _survives(holder)
        mine = self._parent / "leases" / f"{os.getpid()}-{secrets.token_hex(4)}"
        mine.mkdir(parents=True)
        _HELD.enter_context(FileLock(mine.with_suffix(".lock"), thread_local=False))
        for name in self.counts:
            (mine / name).touch()
        return mine


@cache
def _holder(parent: Path, pid: int) -> _Holder:
    return _Holder(parent)


def _holders(parent: Path) -> list[Path]:
    return list((parent / "leases").glob(f"[0-9]*-{'[0-9a-f]' * 8}"))


def _survives(holder: Path) -> bool:
    """Whether its process is running. If not, its leases are deleted."""
    from filelock import FileLock, Timeout

    lock = holder.with_suffix(".lock")
    try:
        with FileLock(lock).acquire(blocking=False):
            shutil.rmtree(holder, ignore_errors=True)
    except Timeout:
        return True
    with suppress(OSError):
        lock.unlink()
    return False
