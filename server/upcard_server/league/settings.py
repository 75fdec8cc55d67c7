"""A league's settings, from its flags and from the file that --config names."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self, get_args

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    PrivateAttr,
    StrictBool,
    ValidationInfo,
    field_validator,
    model_validator,
)

from upcard_server.bots.params.parsing import TypedParams, read_params
from upcard_server.bots.python.host_packages import checked_specs, pin_and_install
from upcard_server.bots.typed_paths import located
from upcard_server.errors import InputError, did_you_mean
from upcard_server.game_spec import GameSpec
from upcard_server.games.house_rules_table import HouseRulesTable
from upcard_server.games.naming import DEFAULT_GAMES, HouseRules, named_games, split_games
from upcard_server.limits import MAX_TABLES, MAX_TIME_MS, Limits, check_range
from upcard_server.locations import is_path
from upcard_server.results.anchors import TypedAnchor
from upcard_server.store.models import Decks
from upcard_server.text import Format, checked_name
from upcard_server.toml_files import Texts, Whole, between, checked, read_toml, typed_name
from upcard_server.workers.local_pool import MAX_JOBS

DEFAULT_MATCHES = 100
SHIPPED_LEAGUE_MATCHES = 20
"""The default for --matches when no BOT is given: few enough to end within a minute."""
DEFAULT_MAX_MATCHES = 10_000
MAX_PRECISION = 1000
MAX_MATCHES = 1_000_000
"""For one pairing at one game."""

_UNITS = {"ms": 1, "s": 1000, "sec": 1000, "m": 60_000, "min": 60_000, "h": 3_600_000}


def _milliseconds(value: object, info: ValidationInfo) -> int:
    """A duration that was typed, such as 200ms, 1.5s or 0. One that was stored is an int."""
    if type(value) is int:
        return value
    typed, what = str(value), typed_name(info)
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


def _games(typed: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    return split_games(typed, "games" if "games" in (info.context or ()) else "--game")


def _packages(typed: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    return checked_specs(typed, _packages_name(info))


def _packages_name(info: ValidationInfo) -> str:
    return "python_packages" if "python_packages" in (info.context or ()) else "--python-package"


def _league_name(typed: str, what: str) -> str:
    name = typed and checked_name(typed, what)
    if re.fullmatch("[Ll][0-9]+", name):
        raise InputError(f'{what}: "{name}" would be taken for a league\'s id. Choose another.')
    return name


def _default_matches(bots: object, cap: int | None) -> int:
    usual = DEFAULT_MATCHES if bots else SHIPPED_LEAGUE_MATCHES
    return usual if cap is None else max(2, min(usual, cap // 2 * 2))


def _default_decks(given: dict[str, object]) -> Decks:
    """Sandboxed bots are strangers', unless a seed shows that it is somebody's own experiment."""
    return "fresh" if given.get("sandbox") and given.get("seed") is None else "mirrored"


def _check_matches(what: str, matches: int, least: int) -> None:
    check_range(what, matches, least, MAX_MATCHES)
    if matches % 2:
        raise InputError(
            f"{what} must be even, since each bot plays from both seats. "
            f"Use {matches - 1} or {matches + 1}."
        )


def _decks(value: object, info: ValidationInfo) -> str:
    typed, kinds = str(value).strip().lower(), get_args(Decks)
    if typed not in kinds:
        raise InputError(
            f'{typed_name(info)} cannot be "{typed[:40]}". {did_you_mean(typed, kinds)}'
        )
    return typed


TypedDecks = Annotated[Decks, BeforeValidator(_decks)]
Duration = Annotated[int, BeforeValidator(_milliseconds)]


class PlaySettings(BaseModel, frozen=True, populate_by_name=True):
    """The games, the clock, the tables and the sandbox's packages, which a competition has too."""

    games: Annotated[Texts, AfterValidator(_games)] = DEFAULT_GAMES
    """As they are typed."""
    move_time_ms: Duration = Field(default=1000, validation_alias="move_time")
    reserve_ms: Duration = Field(default=2000, validation_alias="reserve")
    tables: Annotated[Whole, between(1, MAX_TABLES)] | None = None
    python_packages: Annotated[Texts, AfterValidator(_packages)] = ()

    @model_validator(mode="after")
    def _has_time(self, info: ValidationInfo) -> Self:
        if not self.move_time_ms and not self.reserve_ms:
            both = f"{typed_name(info, 'move_time_ms')} and {typed_name(info, 'reserve_ms')}"
            raise InputError(f"{both} are both 0. Give bots some time to move.")
        return self


class Settings(PlaySettings, frozen=True, extra="forbid"):
    """Each is a flag of `upcard league`, and a key of its file."""

    games: Annotated[Texts, AfterValidator(_games)] = Field(
        default=DEFAULT_GAMES, validation_alias=AliasChoices("games", "game")
    )
    house_rules: HouseRulesTable = Field(default_factory=dict)
    bots: Texts = ()
    params: TypedParams = Field(
        default_factory=dict, validation_alias=AliasChoices("params", "param")
    )
    gauntlet: str | None = None
    precision: float | None = None
    max_matches: Whole | None = None
    matches: Whole = Field(
        default_factory=lambda given: _default_matches(given.get("bots"), given.get("max_matches"))
    )
    seed: str | None = None
    name: Annotated[str, checked(_league_name)] = ""
    jobs: Annotated[Whole, between(1, MAX_JOBS)] | None = None
    workers: StrictBool = False
    sandbox: StrictBool = False
    decks: TypedDecks = Field(default_factory=_default_decks)
    anchor: TypedAnchor | None = None
    db: str | None = None
    format: Format = Format.TABLE
    _files: dict[str, Path] = PrivateAttr(default_factory=dict)
    """The file, under each field that no flag gave."""

    @cached_property
    def specs(self) -> tuple[GameSpec, ...]:
        """What `games` stand for. The first look runs those that are files."""
        house_rules = HouseRules(self.house_rules, self._files.get("house_rules", Path()))
        file = self._files.get("games")
        where = f"{file}: games" if file else "--game"
        games = named_games(self.games, where, self.origin("games"), house_rules)
        house_rules.check(games if file else None)
        return games

    @cached_property
    def limits(self) -> Limits:
        """What a sandboxed bot may use. The first look installs the host's packages.

        So no bot is sandboxed, and no league stored, with a list that cannot be had.
        """
        pins = pin_and_install(self.python_packages)
        return Limits(python_packages=self.python_packages, python_pins=pins)

    def origin(self, field: str) -> Path:
        """Where a field's paths start: at the file's folder, unless a flag gave it."""
        return self._files.get(field, Path()).parent.absolute()

    @field_validator("format", mode="before")
    @classmethod
    def _format(cls, value: object) -> Format:
        typed = str(value).strip().lower() or Format.TABLE
        if typed not in tuple(Format):
            raise InputError(f'there is no format "{typed[:40]}". {did_you_mean(typed, Format)}')
        return Format(typed)

    @field_validator("precision", mode="before")
    @classmethod
    def _precision(cls, value: object, info: ValidationInfo) -> float:
        typed = f"{value:g}" if isinstance(value, float) else repr(value)[:40]
        with suppress(ValueError):
            if 1 <= (elo := float(str(value))) <= MAX_PRECISION:
                return elo
        raise InputError(
            f"{typed_name(info)} cannot be {typed}. "
            f"Give a number of Elo from 1 to {MAX_PRECISION:,}."
        )

    @model_validator(mode="after")
    def _packages_are_sandboxed(self, info: ValidationInfo) -> Self:
        # While a file is checked alone, it may leave the sandbox to a flag.
        if self.python_packages and not self.sandbox and "sandbox" not in (info.context or ()):
            raise InputError(
                f"{_packages_name(info)} is for sandboxed bots. Add --sandbox, or leave it out: "
                "other bots get what their requirements.txt lists."
            )
        return self

    @model_validator(mode="after")
    def _matches_fit(self, info: ValidationInfo) -> Self:
        _check_matches(typed_name(info, "matches"), self.matches, 2)
        if self.max_matches is not None:
            cap = typed_name(info, "max_matches")
            # While a file is checked alone, it may leave the precision to a flag.
            if self.precision is None and "precision" not in (info.context or ()):
                raise InputError(f"{cap} is the cap of --precision. Give both, or neither.")
            _check_matches(cap, self.max_matches, self.matches)
        return self


def read_league_file(path: Path, encoding: str | None = None) -> Settings:
    """The settings in a league.toml. Its `db` is taken from the file's own folder."""
    file = read_toml(path, Settings, encoding=encoding)
    if not file.db or not is_path(file.db):
        return file
    db = file.db
    if not os.path.lexists(located(db, path.parent)):
        if re.search(r"[\b\f\n\r\t]", db):
            raise InputError(f"{path}: db would be read as {db[:80]!r}. In paths, use / for \\.")
        db = db.replace("\\", "/")
    return file.model_copy(update={"db": str(located(db, path.parent))})


def read_settings(
    config: Path | str | None = None, encoding: str | None = None, **flags: object
) -> Settings:
    """The flags that were given, by their keys' names, with the gaps filled from a file."""
    fields = {field.removesuffix("_ms"): field for field in Settings.model_fields}
    given = {fields[k]: v for k, v in flags.items() if v is not False and v not in (None, (), [])}
    if config is None:
        settings = Settings.model_validate(given)
    else:
        path = Path(config)
        written = read_league_file(path, encoding)
        if "params" in given:
            # A flag takes the place of its own key only.
            given["params"] = written.params | read_params(given["params"])
        file = written.model_dump(exclude_unset=True, exclude={*given})
        settings = Settings.model_validate(file | given, context=file)
        left = Settings.model_fields.keys() - given.keys()
        settings._files.update(dict.fromkeys(left, path))
    # A wrong game is refused now, before any command has made a database or built a bot.
    _ = settings.specs
    return settings
