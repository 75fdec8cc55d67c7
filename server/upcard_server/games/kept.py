"""Copies of the game files that this user has named, by their hashes.

A database or an export gives only a hash. So it can never make Upcard run a file, other than one
which the user has already chosen to run.
"""

from __future__ import annotations

import os
import re
import tempfile
from pathlib import Path

from upcard.plugins.loading import source_hash
from upcard_server.bots.blame import needing_room
from upcard_server.bots.cache import cache_folder


def keep(source: str) -> str:
    """Keep a game's source, and give its version."""
    version, folder = source_hash(source), cache_folder("games")
    if kept(version) is None:
        with needing_room():
            descriptor, partial = tempfile.mkstemp(dir=folder)
            with os.fdopen(descriptor, "wb") as file:
                file.write(source.encode(errors="replace"))
            Path(partial).replace(folder / f"{version}.py")
    return version


def kept(version: str) -> str | None:
    """The source with this version, if it has been kept."""
    path = cache_folder("games") / f"{version}.py"
    if not re.fullmatch("[0-9a-f]{64}", version) or not path.is_file():
        return None
    source = path.read_bytes().decode(errors="replace")
    return source if source_hash(source) == version else None
