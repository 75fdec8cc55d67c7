"""The folder in which bots are unpacked, built and run.

Each entry is a folder, with small files of the same name beside it. Whoever asks about an entry,
or makes one, takes a lease on it, and nothing is removed while it has a lease.
"""

from __future__ import annotations

import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from upcard_server.bots.blame import NoRoom, needing_room, no_room
from upcard_server.bots.cache_size import TRUSTED_SECONDS, account, size_limit
from upcard_server.bots.leases import is_leased, lease, no_new_leases
from upcard_server.bots.trees import remove_tree

EVICTABLE = {
    "bots": re.compile(r"[0-9a-f]{32,}"),
    "sandboxed": re.compile(r"(script-|files-)?[0-9a-f]{32,}"),
    "python": re.compile(r"(bot|sandbox)-[0-9a-f]{24}"),
    "zips": re.compile(r"[0-9a-f]{32,}(-[a-z]+)?"),
    "gathered": re.compile(r"[0-9a-f]{32}"),
}
"""The names, by subfolder, of the entries that are made again whenever they are wanted.

The rest stays, and does not count towards the limit. `games` may have the only copy of a stored
league's rules, only `upcard sandbox` fills `packages`, and `python/pins-*` would not come out the
same again. Any other name may be the user's, since UPCARD_CACHE can be any folder.
"""
_BESIDE = (".ready", ".lender", ".json", ".failed", ".lock")


class BeingMade(Exception):
    """Somebody else is filling the folder."""


def cache_root() -> Path:
    """UPCARD_CACHE, which defaults to ~/.cache/upcard. It may not exist yet."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("UPCARD_CACHE") or caches / "upcard").absolute()


def cache_folder(kind: str) -> Path:
    """A subfolder of the cache. Raises `NoRoom` if either of the cache's settings is wrong."""
    size_limit()
    folder = cache_root() / kind
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NoRoom(
            f"{folder}: {error.strerror}. Set UPCARD_CACHE to a folder that you can write to."
        ) from None
    return folder


def is_evictable(folder: Path) -> bool:
    """Whether it is an entry that the size limit applies to."""
    names = EVICTABLE.get(folder.parent.name)
    return bool(names and names.fullmatch(folder.name))


def is_made(folder: Path) -> bool:
    """Whether `making` has run to its end for this folder.

    Once made, it stays so for as long as the lease that this takes.
    """
    _use(folder)
    return _is_ready(folder)


def is_held(path: Path) -> bool:
    """Whether a bot's own folder is there. If it is in the cache, it stays, as with `is_made`."""
    cache = cache_root()
    if path.is_relative_to(cache):
        _use(cache.joinpath(*path.relative_to(cache).parts[:2]))
    return path.is_dir()


def last_used(folder: Path) -> float:
    """When a lease was last taken on it, or 0 if it is not made. This takes none."""
    try:
        return folder.with_suffix(".ready").stat().st_mtime if folder.is_dir() else 0
    except OSError:
        return 0


def lend(folder: Path, lender: Path) -> None:
    """While `making` a bot's folder, say that it is good only until `lender` takes it back."""
    _lender(folder).write_text(lender.name, "utf-8")


def take_back(folder: Path, lender: Path, to: Path) -> bool:
    """Move a lent folder away, so that it is no longer made. False if it is in use."""
    try:
        if _lender(folder).read_text("utf-8") != lender.name:
            return True
    except FileNotFoundError:
        return True
    remove_tree(to)
    return _move_away(folder, to)


def evict(folder: Path) -> bool:
    """Delete an entry. False if it is in use."""
    remains = folder.with_name(f"{secrets.token_hex(8)}.evicted")
    if moved := _move_away(folder, remains):
        remove_tree(remains)
    return moved


def clear_remains(parent: Path) -> None:
    """Delete what a kill has left in a subfolder, amid `evict` or the unpacking of a bundle."""
    for remains in parent.glob(f"{'[0-9a-f]' * 16}.evicted"):
        remove_tree(remains)
    for scratch in parent.glob("tmp????????.part"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > TRUSTED_SECONDS:
                remove_tree(scratch)


def _use(folder: Path) -> None:
    if is_evictable(folder):
        with own_writing():
            if lease(folder):
                with suppress(OSError):
                    os.utime(folder.with_suffix(".ready"))


def _move_away(folder: Path, to: Path) -> bool:
    """In one step, so that no kill leaves a part of it under its name."""
    with own_writing(), no_new_leases(folder.parent):
        if is_leased(folder):
            return False
        try:
            folder.rename(to)
        except OSError:
            # Windows refuses while a file in it is open.
            if folder.exists():
                return False
        # Nobody has even its lock open, since `making` takes a lease first.
        for suffix in _BESIDE:
            with suppress(OSError):
                folder.with_suffix(suffix).unlink()
        _account(folder)
    return True


def _account(folder: Path) -> None:
    if is_evictable(folder):
        account(folder.parents[1], folder)


def _is_ready(folder: Path) -> bool:
    return folder.with_suffix(".ready").exists() and folder.is_dir()


def _lender(folder: Path) -> Path:
    return folder.with_suffix(".lender")


@contextmanager
def locked(folder: Path, *, wait: bool = False) -> Iterator[bool]:
    """Keep others from changing a folder. Gives False if somebody else is doing so."""
    # It is slow to load, and a worker that only referees seldom gets here.
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        with own_writing():
            # A lock object for each call keeps out other threads as well as other processes.
            try:
                held.enter_context(FileLock(folder.with_suffix(".lock")).acquire(blocking=wait))
                mine = True
            except Timeout:
                mine = False
        yield mine


@contextmanager
def making(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Fill a folder once, whoever else is trying to. Gives False if it is made already.

    It is filled in place, not renamed into place, because builds record their own paths.
    Raises `NoRoom` if the cache cannot take it, and `BeingMade` if it would have to `wait`.
    """
    _use(folder)
    with locked(folder, wait=wait) as mine:
        if not mine:
            raise BeingMade
        with own_writing():
            if needed := not _is_ready(folder):
                folder.with_suffix(".ready").unlink(missing_ok=True)
                _lender(folder).unlink(missing_ok=True)
                if not remove_tree(folder):
                    raise NoRoom(
                        f"{folder} cannot be cleared. Close any program that is using it, or set "
                        "UPCARD_CACHE elsewhere."
                    )
                folder.mkdir()
        if not needed:
            yield False
            return
        try:
            with needing_room():
                yield True
        except BaseException:
            remove_tree(folder)
            raise
        _account(folder)
        with own_writing():
            folder.with_suffix(".ready").touch()


@contextmanager
def own_writing() -> Iterator[None]:
    """Around writing to the cache under names of our own, where no failure is a bot's."""
    try:
        yield
    except OSError as error:
        raise no_room(error) from None
