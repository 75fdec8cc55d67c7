"""A competition's one file, and the settings in it."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidationInfo,
    field_validator,
    model_validator,
)

from upcard_server.bots.discover import resolve_field
from upcard_server.errors import InputError, did_you_mean
from upcard_server.game_spec import GameSpec, from_stored, to_store
from upcard_server.games.house_rules_table import HouseRulesTable
from upcard_server.games.naming import HouseRules, named_games
from upcard_server.league.settings import Duration, PlaySettings, TypedDecks
from upcard_server.limits import MAX_BOTS, MAX_ENTRANTS, MAX_HOUSE_BOTS, Limits, check_range
from upcard_server.results.anchors import NamedAnchor, TypedAnchor
from upcard_server.text import checked_name
from upcard_server.toml_files import Texts, Whole, between, checked, read_toml

MIN_JOIN_CODE = 8
MAX_DESCRIPTION = 10_000
DEFAULT_ANCHOR = NamedAnchor("greedy", 1500.0)

_MAY_BE_EMPTY = ("name", "move_time", "reserve", "time_zone", "opens", "deadline")


def _even(matches: int, what: str) -> int:
    if matches % 2:
        raise InputError(f"{what} must be even, since matches come in pairs. Use {matches + 1}.")
    return matches


def _description(text: str, what: str) -> str:
    # Markdown would take lines that are indented in the file for code.
    text = textwrap.dedent(text).strip()
    if len(text) > MAX_DESCRIPTION:
        raise InputError(
            f"{what} has {len(text):,} characters, and may have {MAX_DESCRIPTION:,}. "
            "Shorten it, and link to the rest."
        )
    return text


_Matches = Annotated[Whole, between(2, 100_000), checked(_even)]
# Python's own form, because pydantic's writes UTC as "Z" and gives an offset another name.
_Moment = Annotated[
    datetime,
    BeforeValidator(lambda v: datetime.fromisoformat(v) if isinstance(v, str) else v),
    PlainSerializer(lambda moment: moment.isoformat(), when_used="json"),
]


class _Terms(PlaySettings, frozen=True):
    """What is both a key of the file and stored."""

    name: Annotated[str, checked(checked_name)] = "Competition"
    description: Annotated[str, checked(_description)] = ""
    """The host's words for the front page, in Markdown."""
    move_time_ms: Duration = Field(default=200, validation_alias="move_time")
    decks: TypedDecks = "mirrored"
    """As in one that was stored without it. `set_up` decides where a file leaves it out."""
    anchor: TypedAnchor | None = None
    """Likewise. None leaves the mean at 1500."""
    time_zone: str | None = None
    opens: _Moment | None = None
    deadline: _Moment = Field(description="Add one, such as deadline = 2027-03-01 18:00:00.")
    max_entrants: Annotated[Whole, between(1, MAX_ENTRANTS)] = 500
    upload_mb: Annotated[Whole, between(1, 100)] = 10
    uploads_per_hour: Annotated[Whole, between(1, 1000)] = 10
    challenges_per_hour: Annotated[Whole, between(0, 100)] = 10
    """For each entrant. 0 turns challenges off."""
    memory_mb: Annotated[Whole, between(64, 65_536)] = 512
    processes: Annotated[Whole, between(32, 4096)] = 128
    scratch_mb: Annotated[Whole, between(1, 4096)] = 64
    ladder_matches: _Matches = 200
    """For each version and game, at most."""
    final_matches: _Matches = 100
    """For each pairing and game."""
    final_cut: Annotated[Whole, between(2, MAX_BOTS)] | None = None


class CompetitionSettings(_Terms, frozen=True):
    """What the host has decided, less what is secret or belongs to the host's machine."""

    python_pins: tuple[str, ...] = ()
    """The versions that `set_up` has chosen for `python_packages`."""
    rules: tuple[GameSpec, ...] = ()
    """Those of `games`, which are names here, that are house rules or plug-ins."""

    @property
    def specs(self) -> tuple[GameSpec, ...]:
        """What `games` stand for."""
        return from_stored(self.games, self.rules)

    @property
    def limits(self) -> Limits:
        """What a bot may use in the sandbox."""
        return Limits(
            self.memory_mb, self.processes, self.scratch_mb, self.python_packages, self.python_pins
        )

    def in_words(self, moment: datetime) -> str:
        """Such as "2027-03-01 18:00:00 Europe/Vienna"."""
        local = moment.astimezone(
            ZoneInfo(self.time_zone) if self.time_zone else self.deadline.tzinfo
        )
        return f"{local:%Y-%m-%d %H:%M:%S} {self.time_zone or local.tzname()}"


class _Keys(_Terms, frozen=True):
    """The keys of competition.toml, with times and zones as people write them."""

    house_rules: HouseRulesTable = Field(default_factory=dict)
    house_bots: Texts = ("random", "greedy")
    join_code: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_empty(cls, values: dict[str, object]) -> dict[str, object]:
        return {k: v for k, v in values.items() if v != "" or k not in _MAY_BE_EMPTY}

    @field_validator("time_zone")
    @classmethod
    def _zone(cls, typed: str) -> str:
        zones = {name.lower(): name for name in available_timezones()}
        key = typed.strip().lower().replace(" ", "_")
        if key not in zones:
            city = next((name for name in zones if name.endswith(f"/{key}")), key)
            fix = did_you_mean(city, zones, otherwise='Write it as "Europe/Vienna" or "UTC".')
            raise InputError(f'there is no time_zone "{typed[:60]}". {fix}')
        return zones[key]

    @field_validator("opens", "deadline", mode="before")
    @classmethod
    def _time(cls, typed: object, info: ValidationInfo) -> datetime:
        return _moment(str(info.field_name), str(typed), info.data.get("time_zone"))

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.opens and self.opens >= self.deadline:
            raise InputError("the deadline is not after the opening. Move one of them.")
        check_range("the number of house_bots", len(self.house_bots), 0, MAX_HOUSE_BOTS)
        if self.final_cut is None and self.max_entrants > MAX_BOTS - MAX_HOUSE_BOTS:
            raise InputError(
                f"a final is a round robin of at most {MAX_BOTS:,} bots, and max_entrants is "
                f"{self.max_entrants:,}. Add a line such as final_cut = 32."
            )
        if self.join_code is not None and len(self.join_code.strip()) < MIN_JOIN_CODE:
            raise InputError(f"join_code is easy to guess. Use {MIN_JOIN_CODE} characters or more.")
        return self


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
    keys = read_toml(path, _Keys, encoding=encoding)
    house_rules = HouseRules(keys.house_rules, path)
    games = named_games(keys.games, f"{path}: games", path.parent.absolute(), house_rules)
    house_rules.check(games)
    named = {"games": [game.name for game in games], "rules": to_store(games)}
    settings = CompetitionSettings.model_validate(keys.model_dump(exclude_unset=True) | named)
    if settings.anchor:
        house = resolve_field(keys.house_bots, path.parent.absolute())
        try:
            settings.anchor.among({bot.name: n for n, bot in enumerate(house)}, "house bot")
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return CompetitionFile(settings, list(keys.house_bots), path.parent.absolute(), keys.join_code)


def _moment(key: str, typed: str, time_zone: str | None) -> datetime:
    try:
        moment = datetime.fromisoformat(typed.strip())
        if not 2000 <= moment.year <= 9000:
            raise ValueError
    except ValueError:
        raise InputError(
            f'{key}: "{typed[:40]}" is not a time. Write it as 2027-03-01 18:00:00.'
        ) from None
    if len(typed.strip()) <= len("2027-03-01"):
        moment = datetime.combine(moment, time.min if key == "opens" else time(23, 59, 59))
    if moment.tzinfo:
        return moment
    if time_zone is None:
        raise InputError(f'{key} has no time zone. Add a line such as time_zone = "Europe/Vienna".')
    zone = ZoneInfo(time_zone)
    early, late = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if early != late:
        raise InputError(
            f"{key} falls in the hour when the clocks change. Add its offset, as +01:00."
        )
    return moment.replace(tzinfo=zone)
