"""Walks, measures and deletes what a build has left, without ever following a link out of it."""

from __future__ import annotations

import os
import shutil
import stat
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

_RETRIES = 10
_RETRY_SECONDS = 0.1
_BLOCK = 4096


def is_link(path: Path) -> bool:
    """True for Windows's junctions too, which npm makes, and which otherwise pass for folders."""
    try:
        path.readlink()
    except (OSError, ValueError):
        return False
    return True


def below(top: Path) -> Iterator[Path]:
    """Everything in a folder, at any depth. A folder comes before it is looked into."""
    for parent, folders, files in os.walk(top):
        yield from (Path(parent, name) for name in (*folders, *files))
        folders[:] = [name for name in folders if not is_link(Path(parent, name))]


def size_of(top: Path) -> int:
    """About how many bytes deleting a folder would free.

    A file with hard links counts once, and not at all if one is elsewhere, as in uv's cache.
    """
    size, links = 0, Counter[int]()
    for path in chain([top], below(top)):
        with suppress(OSError):
            status = path.lstat()
            if status.st_nlink > 1 and not stat.S_ISDIR(status.st_mode):
                links[status.st_ino] += 1
                if links[status.st_ino] < status.st_nlink:
                    continue
            size += max(-(-status.st_size // _BLOCK), 1) * _BLOCK
    return size


def remove_tree(top: Path) -> bool:
    """Delete a folder, if it is there. False if some of it stays.

    Windows deletes no file that is read-only, as Git's are, or that is open, as it briefly is in a
    virus scanner or in a process that has just been killed.
    """
    for attempt in range(_RETRIES):
        shutil.rmtree(top, ignore_errors=True)
        if not os.path.lexists(top):
            return True
        if is_link(top):
            break
        for path in chain([top], below(top)):
            if not is_link(path):
                with suppress(OSError):
                    path.chmod(path.stat().st_mode | stat.S_IRWXU)
        if attempt:
            time.sleep(_RETRY_SECONDS)
    return False
