"""The cache's size limit, and a running total that saves walking the cache to compare with it."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from upcard_server.bots.blame import NoRoom
from upcard_server.bots.leases import no_new_leases
from upcard_server.bots.trees import size_of

DEFAULT_LIMIT = "10GB"
TRUSTED_SECONDS = 86_400
"""How long a measurement stands. Bots write as they play, and a killed build is never counted."""
_PREFIXES = "kmgt"
_SIZE = re.compile(rf"(\d{{1,20}}(?:\.\d*)?|\.\d+) *(?:([{_PREFIXES}])(i?)b?|b)")


def size_limit() -> int:
    """UPCARD_CACHE_SIZE, in bytes. Raises `NoRoom`, which is never held against a bot."""
    typed = os.environ.get("UPCARD_CACHE_SIZE", "").strip() or DEFAULT_LIMIT
    found = _SIZE.fullmatch(typed.lower())
    if not found:
        raise NoRoom(
            f"UPCARD_CACHE_SIZE: {typed[:40]!r} is not a size. "
            "Give a number and its unit, such as 500MB or 20GB."
        )
    number, prefix, binary = found.groups()
    power = _PREFIXES.index(prefix) + 1 if prefix else 0
    return round(float(number) * float(1024 if binary else 1000) ** power)


def size_text(size: int) -> str:
    """Such as "1.5 GB"."""
    amount = float(size)
    for unit in ("B", "kB", "MB", "GB"):
        if amount < 999.5:
            return f"{amount:.3g} {unit}"
        amount /= 1000
    return f"{amount:.4g} TB"


@dataclass
class Ledger:
    """What is known of one cache's size."""

    total: int = 0
    surveyed: float = 0
    """When every entry was last added up. 0 if that has to be done again."""
    left: int = 0
    """The total when eviction last ended."""


def read_ledger(cache: Path) -> Ledger:
    """It takes no lock, so while somebody is writing it looks as if nothing were known."""
    try:
        fields = json.loads(_ledger_file(cache).read_bytes())
        return Ledger(int(fields["total"]), float(fields["surveyed"]), int(fields["left"]))
    except (OSError, ValueError, TypeError, KeyError):
        return Ledger()


@contextmanager
def changing_ledger(cache: Path) -> Iterator[Ledger]:
    """The ledger, which is saved afterwards if the disk has room."""
    with no_new_leases(cache):
        ledger = read_ledger(cache)
        yield ledger
        with suppress(OSError):
            _ledger_file(cache).write_text(json.dumps(asdict(ledger)), "utf-8")


def account(cache: Path, folder: Path) -> None:
    """Bring the total up to date with a folder that has been made, changed or removed."""
    change = -(recorded_size(folder) or 0) + measure(folder)
    with suppress(OSError), changing_ledger(cache) as ledger:
        ledger.total = max(ledger.total + change, 0)
        if abs(time.time() - ledger.surveyed) > TRUSTED_SECONDS:
            ledger.surveyed = 0


def measure(folder: Path) -> int:
    """Walk a folder for its size, and record that beside it."""
    size, record = size_of(folder), folder.with_suffix(".size")
    with suppress(OSError):
        if size:
            record.write_text(str(size), "ascii")
        else:
            record.unlink()
    return size


def recorded_size(folder: Path, *, recent: bool = False) -> int | None:
    """What `measure` last found, if it has been called: with `recent`, not too long ago."""
    record = folder.with_suffix(".size")
    try:
        if recent and abs(time.time() - record.stat().st_mtime) > TRUSTED_SECONDS:
            return None
        return int(record.read_bytes())
    except (OSError, ValueError):
        return None


def _ledger_file(cache: Path) -> Path:
    return cache / "cache-size.json"
