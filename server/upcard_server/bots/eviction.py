"""Keeps the cache to its size limit, by removing what has gone longest without being used."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from upcard_server.bots import workspace
from upcard_server.bots.blame import NoRoom
from upcard_server.bots.cache import (
    EVICTABLE,
    cache_root,
    clear_remains,
    evict,
    is_evictable,
    last_used,
    locked,
)
from upcard_server.bots.cache_size import (
    changing_ledger,
    measure,
    read_ledger,
    recorded_size,
    size_limit,
    size_text,
)
from upcard_server.bots.leases import is_leased, lease_for_life, leased_in, no_new_leases

_TARGET = 0.9
"""Eviction goes down to this share of the limit, so that the next build does not start it again."""
_CHANGING = ("bots", "python")
"""Bots may write to these as they play, and uv may delete its links to their files."""
# Leases on no folder: each says something for as long as the process lives that found it out.
_CROWDED = "crowded"
_WARNED = "warned"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Entry:
    size: int
    used: float
    """0 for what a failure or a kill has left, which goes whatever the limit."""
    remove: Callable[[], bool] | None
    """None if it is in use. It gives False if it has come into use since."""


def is_trim_due() -> bool:
    """Whether `trim` has anything to do. As a rule, this reads one small file."""
    cache, limit = cache_root(), size_limit()
    ledger = read_ledger(cache)
    if not ledger.surveyed:
        return os.path.isdir(cache)  # noqa: PTH112 (never raises)
    if ledger.total <= limit:
        return False
    # While what is in use leaves no room, looking again is worth it only once the cache has grown.
    with suppress(OSError):
        return ledger.total * _TARGET > ledger.left or not _is_noted(cache / _CROWDED)
    return False


def trim() -> None:
    """Evict what is over the limit, unless somebody else is doing so. It may take seconds."""
    cache = cache_root()
    # A cache that cannot be trimmed is no reason to stop play.
    with suppress(OSError, NoRoom), locked(cache / "eviction") as mine:
        if mine and is_trim_due():
            _trim(cache, size_limit())


def _trim(cache: Path, limit: int) -> None:
    with changing_ledger(cache) as ledger:
        # If we are killed, the next process starts again.
        before, ledger.surveyed = ledger.total, 0
    entries = sorted(_survey(cache), key=lambda entry: entry.used)
    total = sum(entry.size for entry in entries)
    with changing_ledger(cache) as ledger:
        # Others may have added to it meanwhile.
        ledger.total = total + max(ledger.total - before, 0)
    target = limit * _TARGET if total > limit else limit
    for entry in entries:
        if entry.remove and (total > target or not entry.used):
            with suppress(OSError, NoRoom):
                total -= entry.size * entry.remove()
    if total > target:
        lease_for_life(cache / _CROWDED)
    with changing_ledger(cache) as ledger:
        ledger.surveyed, ledger.left = time.time(), total
    if total > limit and not _is_noted(cache / _WARNED):
        lease_for_life(cache / _WARNED)
        _log.warning(
            "The bots in use need more room than the cache's limit of %s. Play goes on, and the "
            "room is freed later. To keep their builds, raise UPCARD_CACHE_SIZE.",
            size_text(limit),
        )


def _is_noted(note: Path) -> bool:
    with no_new_leases(note.parent):
        return is_leased(note)


def _survey(cache: Path) -> Iterator[_Entry]:
    """It looks into an entry only if its size is not known."""
    for parent in filter(Path.is_dir, (cache / kind for kind in EVICTABLE)):
        clear_remains(parent)
        stems = {path.name.partition(".")[0] for path in parent.iterdir()}
        leased = leased_in(parent)
        for folder in filter(is_evictable, (parent / stem for stem in stems if stem)):
            used = last_used(folder)
            size = _size(folder, used, parent.name in _CHANGING)
            yield _Entry(size, used, None if folder.name in leased else partial(evict, folder))
    # Last, so that a version goes before the workspace that was used at the same moment.
    for root, used in workspace.survey(cache / "bots"):
        yield _Entry(_size(root, used, True), used, partial(workspace.evict, root))


def _size(folder: Path, used: float, changing: bool) -> int:
    if not used:
        # It is being made, or about to go.
        return recorded_size(folder) or 0
    return recorded_size(folder, recent=changing) or measure(folder)
