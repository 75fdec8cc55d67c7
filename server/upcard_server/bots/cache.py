"""The folder in which bots are unpacked, built and run."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from upcard_server.bots.blame import NoRoom, needing_room, no_room


class BeingMade(Exception):
    """Somebody else is filling the folder."""


def cache_folder(kind: str) -> Path:
    """A subfolder of UPCARD_CACHE, which defaults to ~/.cache/upcard."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("UPCARD_CACHE") or caches / "upcard").absolute() / kind
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NoRoom(
            f"{folder}: {error.strerror}. Set UPCARD_CACHE to a folder that you can write to."
        ) from None
    return folder


def is_made(folder: Path) -> bool:
    """Whether `making` has run to its end for this folder."""
    return folder.with_suffix(".ready").exists() and folder.is_dir()


@contextmanager
def making(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Fill a folder once, whoever else is trying to. Gives False if it is made already.

    It is filled in place, not renamed into place, because builds record their own paths.
    Raises `NoRoom` if the cache cannot take it, and `BeingMade` if it would have to `wait`.
    """
    # It is slow to load, and a worker that only referees never gets here.
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        with own_writing():
            # A lock object for each call keeps out other threads as well as other processes.
            try:
                held.enter_context(FileLock(folder.with_suffix(".lock")).acquire(blocking=wait))
            except Timeout:
                raise BeingMade from None
            if needed := not is_made(folder):
                folder.with_suffix(".ready").unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
        if not needed:
            yield False
            return
        try:
            with needing_room():
                yield True
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        with own_writing():
            folder.with_suffix(".ready").touch()


@contextmanager
def own_writing() -> Iterator[None]:
    """Around writing to the cache under names of our own, where no failure is a bot's."""
    try:
        yield
    except OSError as error:
        raise no_room(error) from None
