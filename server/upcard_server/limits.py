"""The limits that several layers share: on a league, and on a sandboxed bot."""

from __future__ import annotations

from dataclasses import dataclass

from upcard_server.errors import InputError

MAX_GAMES = 32
MAX_BOTS = 2000
"""In a round robin, whose pairings grow with the square of its field."""
MAX_ENTRANTS = 10_000
MAX_HOUSE_BOTS = 20
MAX_RATED = MAX_ENTRANTS + MAX_HOUSE_BOTS
"""In the standings of one game: a ladder's, or those of a file of results."""
MAX_LEAGUE_MATCHES = 100_000_000
MAX_TABLES = 1024
MAX_TIME_MS = 3_600_000
MAX_PARAMS = 100
MAX_PARAM_KEY = 40
MAX_PARAM_VALUE = 200
MAX_PARAM_ENTRIES = 64
"""The combinations of one bot's values."""


@dataclass(frozen=True)
class Limits:
    """What a sandboxed bot may use. Each is for all of a bot's processes together."""

    memory_mb: int = 512
    """With whatever is in its scratch space."""
    processes: int = 128
    """Threads count."""
    scratch_mb: int = 64
    python_packages: tuple[str, ...] = ()
    """What the host installs for Python bots, as the host typed it."""
    python_pins: tuple[str, ...] = ()
    """NAME==VERSION for those and all that they need, so that every machine has the same."""


BUILD_LIMITS = Limits(memory_mb=3072, processes=512, scratch_mb=1024)
BUILD_FOLDER_MB = 512
BUILD_FOLDER_FILES = 50_000


def check_range(what: str, value: int | None, low: int, high: int) -> int | None:
    """The number, unless it is outside its limits."""
    if value is not None and not low <= value <= high:
        raise InputError(f"{what} cannot be {value:,}. Give a number from {low:,} to {high:,}.")
    return value
