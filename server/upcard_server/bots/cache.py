"""The folder in which bots are unpacked, built and run."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from upcard_server.errors import InputError


def cache_folder(kind: str) -> Path:
    """A subfolder of UPCARD_CACHE, which defaults to ~/.cache/upcard."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("UPCARD_CACHE") or caches / "upcard").absolute() / kind
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror}. Set UPCARD_CACHE to a folder that you can write to."
        ) from None
    return folder


def is_made(folder: Path) -> bool:
    """Whether `making` has run to its end for this folder."""
    return folder.with_suffix(".ready").exists() and folder.is_dir()


@contextmanager
def making(folder: Path) -> Iterator[bool]:
    """Fill a folder once, whoever else is trying to. Gives False if it is made already.

    It is filled in place, not renamed into place, because builds record their own paths.
    """
    # It is slow to load, and a worker that only referees never gets here.
    from filelock import FileLock

    # A lock object of its own for each call keeps out other threads as well as other processes.
    with FileLock(folder.with_suffix(".lock")):
        if is_made(folder):
            yield False
            return
        folder.with_suffix(".ready").unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield True
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        folder.with_suffix(".ready").touch()
