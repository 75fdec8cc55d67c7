"""How much of the machine a sandboxed bot may use."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Each is for all of a bot's processes together."""

    memory_mb: int = 512
    """With whatever is in its scratch space."""
    processes: int = 128
    """Threads count."""
    scratch_mb: int = 64


BUILD_LIMITS = Limits(memory_mb=3072, processes=512, scratch_mb=1024)
BUILD_FOLDER_MB = 512
BUILD_FOLDER_FILES = 50_000
