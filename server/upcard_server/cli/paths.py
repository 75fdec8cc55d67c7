"""Does to a typed path what a Unix shell would have done, since cmd and PowerShell do not."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from upcard_server.errors import InputError

Typed = TypeVar("Typed", str, Path, Path | None)


def with_home(typed: Typed) -> Typed:
    """The path with the home folder in place of a leading `~`."""
    if typed is None:
        return None
    expanded = os.path.expanduser(typed)  # noqa: PTH111 (never raises)
    return expanded if isinstance(typed, str) else Path(expanded)


def export_path(typed: str | None) -> Path | None:
    """The file that a LEAGUE names, or None if it is a league of the database."""
    typed = typed and with_home(typed)
    # Unlike Path.is_file, this takes a name that is too long for a file in its stride.
    if typed and os.path.isfile(typed):  # noqa: PTH113
        return Path(typed)
    if typed and typed.lower().endswith((".jsonl", ".gz")):
        raise InputError(f"{typed}: no such file. Give an export's path, or a league's id.")
    return None


def with_wildcards(words: Iterable[str]) -> list[str]:
    """Each word with `*` or `?` gives way to the paths that it matches, if there are any."""
    return [path for word in words for path in _matches(word) or [word]]


def _matches(word: str) -> list[str]:
    if not {"*", "?"} & set(word) or os.path.lexists(word):
        return []
    # Brackets are no wildcard on Windows, where a second download is called bot[1].py.
    return sorted(glob.glob(with_home(word).replace("[", "[[]")))  # noqa: PTH207
