"""How much of the machine a sandboxed bot may use."""

from __future__ import annotations

from dataclasses import dataclass

from upcard_server.errors import InputError

_RANGES = {"memory_mb": (32, 65_536), "processes": (16, 4096), "scratch_mb": (1, 65_536)}


@dataclass(frozen=True)
class Limits:
    """Each is for all of a bot's processes together."""

    memory_mb: int = 512
    """With whatever is in its scratch space."""
    processes: int = 128
    """Threads count."""
    scratch_mb: int = 64

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(
                    f"{name} cannot be {value:,}. Give a number from {low:,} to {high:,}."
                )


BUILD_LIMITS = Limits(memory_mb=3072, processes=512, scratch_mb=1024)
BUILD_FOLDER_MB = 512
BUILD_FOLDER_FILES = 50_000
