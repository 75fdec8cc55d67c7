"""A competition's one file, and the settings in it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, time, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from upcard_server.errors import InputError, did_you_mean
from upcard_server.game_names import checked_games
from upcard_server.league.settings import DEFAULT_GAMES, milliseconds
from upcard_server.limits import MAX_BOTS, check_range
from upcard_server.text import checked_name
from upcard_server.toml_files import TomlFile

MIN_JOIN_CODE = 8
MAX_HOUSE_BOTS = 20

_NUMBERS = {
    "max_entrants": (1, MAX_BOTS - MAX_HOUSE_BOTS),
    "upload_mb": (1, 100),
    "uploads_per_hour": (1, 1000),
    "memory_mb": (64, 65_536),
    "processes": (32, 4096),
    "scratch_mb": (1, 4096),
    "ladder_matches": (2, 100_000),
    "final_matches": (2, 100_000),
    "final_cut": (2, MAX_BOTS),
}
_KEYS = "name games move_time reserve opens deadline time_zone house_bots join_code"


@dataclass(frozen=True)
class CompetitionSettings:
    """What the host has decided, less what is secret or belongs to the host's machine."""

    name: str
    games: tuple[str, ...]
    move_time_ms: int
    reserve_ms: int
    opens: datetime | None
    deadline: datetime
    time_zone: str | None
    max_entrants: int = 500
    upload_mb: int = 10
    uploads_per_hour: int = 10
    memory_mb: int = 512
    processes: int = 128
    scratch_mb: int = 64
    ladder_matches: int = 200
    """For each version and game, at most."""
    final_matches: int = 100
    """For each pairing and game."""
    final_cut: int | None = None

    def in_words(self, moment: datetime) -> str:
        """Such as "2027-03-01 18:00:00 Europe/Vienna"."""
        local = moment.astimezone(
            ZoneInfo(self.time_zone) if self.time_zone else self.deadline.tzinfo
        )
        return f"{local:%Y-%m-%d %H:%M:%S} {self.time_zone or local.tzname()}"

    def as_json(self) -> dict[str, Any]:
        """The stored form."""
        times = {
            "opens": self.opens and self.opens.isoformat(),
            "deadline": self.deadline.isoformat(),
        }
        return asdict(self) | times

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> CompetitionSettings:
        """The reverse of `as_json`."""
        raw = cls(**stored)
        opens = stored["opens"] and datetime.fromisoformat(stored["opens"])
        deadline = datetime.fromisoformat(stored["deadline"])
        return replace(raw, games=tuple(raw.games), opens=opens, deadline=deadline)


@dataclass(frozen=True)
class CompetitionFile:
    """All that competition.toml says."""

    settings: CompetitionSettings
    house_bots: list[str]
    origin: Path
    """The folder from which the house bots' paths start."""
    join_code: str | None


def read_competition_file(path: Path, encoding: str | None = None) -> CompetitionFile:
    """The checked contents of the file."""
    file = TomlFile(path, [*_KEYS.split(), *_NUMBERS], encoding=encoding)
    texts = {key: file.text(key) for key in _KEYS.split() if key not in ("games", "house_bots")}
    numbers = {key: value for key in _NUMBERS if (value := file.integer(key)) is not None}
    games, house = file.texts("games"), file.texts("house_bots")
    try:
        settings = _settings(texts, DEFAULT_GAMES if games is None else games, numbers)
        check_range("the number of house_bots", len(house or ()), 0, MAX_HOUSE_BOTS)
    except InputError as error:
        raise file.error(str(error)) from None
    code = texts["join_code"]
    if code is not None and len(code.strip()) < MIN_JOIN_CODE:
        raise file.error(f"join_code is easy to guess. Use {MIN_JOIN_CODE} characters or more.")
    house = ["random", "greedy"] if house is None else house
    return CompetitionFile(settings, house, path.parent.absolute(), code)


def _settings(
    texts: dict[str, str | None], games: Any, numbers: dict[str, int]
) -> CompetitionSettings:
    for key, value in numbers.items():
        check_range(key, value, *_NUMBERS[key])
        if key.endswith("_matches") and value % 2:
            raise InputError(f"{key} must be even, since matches come in pairs. Use {value + 1}.")
    if not texts["deadline"]:
        raise InputError('"deadline" is missing. Add one, such as deadline = 2027-03-01 18:00:00.')
    zone = _zone(texts["time_zone"]) if texts["time_zone"] else None
    settings = CompetitionSettings(
        name=checked_name(texts["name"] or "Competition", "name"),
        games=checked_games(games, "games"),
        move_time_ms=milliseconds(texts["move_time"] or "200ms", "move_time"),
        reserve_ms=milliseconds(texts["reserve"] or "2s", "reserve"),
        opens=_moment("opens", texts["opens"], zone, time.min) if texts["opens"] else None,
        deadline=_moment("deadline", texts["deadline"], zone, time(23, 59, 59)),
        time_zone=zone.key if zone else None,
        **numbers,
    )
    if not settings.move_time_ms and not settings.reserve_ms:
        raise InputError("move_time and reserve are both 0. Give bots some time to move.")
    if settings.opens and settings.opens >= settings.deadline:
        raise InputError("the deadline is not after the opening. Move one of them.")
    return settings


def _zone(typed: str) -> ZoneInfo:
    zones = {name.lower(): name for name in available_timezones()}
    key = typed.strip().lower().replace(" ", "_")
    if key not in zones:
        cities = [name for name in zones if name.endswith(f"/{key}")]
        hint = did_you_mean(cities[0] if cities else key, zones)
        fix = hint if hint.startswith("Did") else 'Write it as "Europe/Vienna" or "UTC".'
        raise InputError(f'there is no time_zone "{typed[:60]}". {fix}')
    return ZoneInfo(zones[key])


def _moment(key: str, typed: str, zone: tzinfo | None, hour_of_a_day: time) -> datetime:
    try:
        moment = datetime.fromisoformat(typed.strip())
        if not 2000 <= moment.year <= 9000:
            raise ValueError
    except ValueError:
        raise InputError(
            f'{key}: "{typed[:40]}" is not a time. Write it as 2027-03-01 18:00:00.'
        ) from None
    if len(typed.strip()) <= len("2027-03-01"):
        moment = datetime.combine(moment, hour_of_a_day)
    if moment.tzinfo:
        return moment
    if zone is None:
        raise InputError(f'{key} has no time zone. Add a line such as time_zone = "Europe/Vienna".')
    early, late = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if early != late:
        raise InputError(
            f"{key} falls in the hour when the clocks change. Add its offset, as +01:00."
        )
    return moment.replace(tzinfo=zone)
