"""A league's settings, and their limits."""

from __future__ import annotations

import re
from dataclasses import dataclass

from upcard_server.errors import InputError
from upcard_server.limits import MAX_TABLES, MAX_TIME_MS, check_range

DEFAULT_GAMES = ("66", "hurricane")
SHIPPED_LEAGUE_MATCHES = 20
"""The default for --matches when no BOT is given: few enough to end within a minute."""
DEFAULT_MAX_MATCHES = 10_000
MAX_PRECISION = 1000
MAX_MATCHES = 1_000_000
"""For one pairing at one game."""

_UNITS = {"ms": 1, "s": 1000, "sec": 1000, "m": 60_000, "min": 60_000, "h": 3_600_000}


@dataclass(frozen=True)
class Settings:
    """What decides a league's matches."""

    games: tuple[str, ...] = DEFAULT_GAMES
    matches: int = 100
    move_time_ms: int = 1000
    reserve_ms: int = 2000
    seed: str | None = None
    name: str = ""
    tables: int | None = None
    precision: float | None = None
    max_matches: int | None = None

    def __post_init__(self) -> None:
        _check_matches("--matches", self.matches, 2)
        if not self.move_time_ms and not self.reserve_ms:
            raise InputError("--move-time and --reserve are both 0. Give bots some time to move.")
        check_range("--tables", self.tables, 1, MAX_TABLES)
        if self.precision is not None and not 1 <= self.precision <= MAX_PRECISION:
            raise InputError(
                f"--precision cannot be {self.precision:g}. "
                f"Give a number of Elo from 1 to {MAX_PRECISION:,}."
            )
        if self.max_matches is not None:
            if self.precision is None:
                raise InputError("--max-matches is the cap of --precision. Give both, or neither.")
            _check_matches("--max-matches", self.max_matches, self.matches)


def _check_matches(what: str, matches: int, least: int) -> None:
    check_range(what, matches, least, MAX_MATCHES)
    if matches % 2:
        raise InputError(
            f"{what} must be even, since each deal is played from both seats. "
            f"Use {matches - 1} or {matches + 1}."
        )


def milliseconds(typed: str, what: str) -> int:
    """A duration such as 200ms, 1.5s or 0."""
    found = re.fullmatch(
        r"([0-9]{1,9}(?:\.[0-9]{0,9})?|\.[0-9]{1,9})\s*([a-z]*)", typed.strip().lower()
    )
    if not found or (found[2] not in _UNITS and (found[2] or float(found[1]))):
        raise InputError(f'{what}: "{typed[:40]}" is not a duration. Write it as 200ms, 1s or 0.')
    exact = float(found[1]) * _UNITS.get(found[2], 0)
    if exact > MAX_TIME_MS or 0 < exact < 1:
        raise InputError(
            f'{what}: "{typed}" is out of range. Give a duration from 1ms to 1h, or 0.'
        )
    return round(exact)
