"""A league's options, from its flags and from the file that --config names."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, fields, replace
from pathlib import Path

from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.errors import InputError, did_you_mean
from upcard_server.game_names import checked_games
from upcard_server.league.settings import (
    DEFAULT_GAMES,
    SHIPPED_LEAGUE_MATCHES,
    Settings,
    milliseconds,
)
from upcard_server.text import checked_name
from upcard_server.toml_files import TomlFile
from upcard_server.workers.local_pool import checked_jobs


@dataclass(frozen=True)
class LeagueOptions:
    """What was typed. None stands for an option that was left out."""

    bots: list[str] | None = None
    games: list[str] | None = None
    matches: int | None = None
    move_time: str | None = None
    reserve: str | None = None
    seed: str | None = None
    name: str | None = None
    jobs: int | None = None
    tables: int | None = None
    db: str | None = None
    format: Format | None = None
    precision: float | None = None
    max_matches: int | None = None
    gauntlet: str | None = None
    workers: bool | None = None
    sandbox: bool | None = None

    def over(self, file: LeagueOptions) -> LeagueOptions:
        """These options, with the gaps filled from a file's."""
        given = {name: value for name, value in vars(self).items() if value not in (None, [])}
        return replace(file, **given)

    def settings(self) -> Settings:
        """The checked settings."""
        checked_jobs(self.jobs)
        usual = Settings.matches if self.bots else SHIPPED_LEAGUE_MATCHES
        if self.max_matches is not None:
            usual = max(2, min(usual, self.max_matches // 2 * 2))
        return Settings(
            games=checked_games(DEFAULT_GAMES if self.games is None else self.games, "--game"),
            matches=usual if self.matches is None else self.matches,
            move_time_ms=_time(self.move_time, "--move-time", Settings.move_time_ms),
            reserve_ms=_time(self.reserve, "--reserve", Settings.reserve_ms),
            seed=self.seed,
            name=_league_name(self.name) if self.name else "",
            tables=self.tables,
            precision=self.precision,
            max_matches=self.max_matches,
        )

    @property
    def location(self) -> str:
        """Where the database is."""
        return self.db or os.environ.get("UPCARD_DB") or DEFAULT_DB


def _time(typed: str | None, flag: str, usual: int) -> int:
    return usual if typed is None else milliseconds(typed, flag)


def _league_name(typed: str) -> str:
    name = checked_name(typed, "--name")
    if re.fullmatch("[Ll][0-9]+", name):
        raise InputError(f'--name: "{name}" would be taken for a league\'s id. Choose another.')
    return name


def read_league_file(path: Path, encoding: str | None = None) -> LeagueOptions:
    """The options in a league.toml. Its `db` is taken from the file's own folder."""
    file = TomlFile(
        path, [*(field.name for field in fields(LeagueOptions)), "game"], encoding=encoding
    )
    if file.texts("game") and file.texts("games"):
        raise file.error('"game" and "games" mean the same. Keep one.')
    db, form = file.text("db"), (file.text("format") or "").strip().lower()
    if form and form not in tuple(Format):
        raise file.error(f'there is no format "{form[:40]}". {did_you_mean(form, Format)}')
    options = LeagueOptions(
        bots=file.texts("bots"),
        games=file.texts("game") or file.texts("games"),
        matches=file.integer("matches"),
        move_time=file.text("move_time"),
        reserve=file.text("reserve"),
        seed=file.text("seed"),
        name=file.text("name"),
        jobs=file.integer("jobs"),
        tables=file.integer("tables"),
        db=db if not db or "://" in db else str(path.parent / Path(db).expanduser()),
        format=Format(form) if form else None,
        precision=_precision(file),
        max_matches=file.integer("max_matches"),
        gauntlet=file.text("gauntlet"),
        workers=file.flag("workers"),
        sandbox=file.flag("sandbox"),
    )
    try:
        # A file may give the cap, and leave the precision to a flag.
        replace(options, precision=1 if options.precision is None else options.precision).settings()
    except InputError as error:
        as_keys = re.sub(r"--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), str(error))
        raise file.error(as_keys) from None
    return options


def _precision(file: TomlFile) -> float | None:
    text = file.text("precision")
    try:
        return None if text is None else float(text)
    except ValueError:
        raise file.error('"precision" must be a number of Elo, such as precision = 20.') from None
