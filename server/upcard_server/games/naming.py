"""Reads the games that people type. Only here is a file run because of its path."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from upcard.games import GAMES
from upcard.games.base import AnyGame
from upcard.games.options import changed_options, house_rule
from upcard.plugins import loading, values
from upcard_server.bots.typed_paths import located
from upcard_server.errors import InputError, bad_value, did_you_mean
from upcard_server.game_spec import GameSpec, PluginVersion
from upcard_server.games.kept import keep
from upcard_server.limits import MAX_GAMES

DEFAULT_GAMES = tuple(GAMES)[:2]
MAX_TYPED = 2000
"""Characters, for one game with its options."""

_OPTION = re.compile(r"[^:]*=.*")


def split_games(typed: Iterable[str], where: str = "") -> tuple[str, ...]:
    """One text for each game. Commas or spaces may separate games, but for a file's path."""
    games: list[str] = []
    for text in typed:
        if len(text) > MAX_TYPED:
            raise bad_value(where, f"a game has over {MAX_TYPED:,} characters. Shorten it.")
        if loading.names_a_file(text) and not _opens_with_a_game(text):
            games.append(text.strip())
            continue
        first = len(games)
        for part in re.findall(r"[^,;\s]+", re.sub(r"\s*([:=])\s*", r"\1", text)):
            if _OPTION.fullmatch(part) and len(games) > first:
                games[-1] += ("," if ":" in games[-1] else ":") + part
            else:
                games.append(part if ":" in part or loading.names_a_file(part) else part.lower())
    if not games:
        raise bad_value(where, f"name at least one game, from: {', '.join(GAMES)}.")
    if len(set(games)) > MAX_GAMES:
        raise bad_value(where, f"that is over {MAX_GAMES} games. Leave some out.")
    return tuple(dict.fromkeys(games))


def _opens_with_a_game(text: str) -> bool:
    first = re.match(r"\s*(.*?)(?::[^,;]*)?[,;]", text)
    return bool(first and (first[1].lower() in GAMES or loading.names_a_file(first[1])))


def named_games(
    typed: Iterable[str],
    where: str = "",
    origin: Path | None = None,
    house_rules: Mapping[str, str] | None = None,
) -> tuple[GameSpec, ...]:
    """The games named, each once. Paths start at `origin`. `house_rules` are a host's names."""
    games: dict[str, GameSpec] = {}
    for text in split_games(typed, where):
        try:
            game = _named(text, origin or Path.cwd(), house_rules or {})
        except ValueError as error:
            raise bad_value(
                where, str(error) + ("" if str(error).endswith((".", "?")) else ".")
            ) from None
        if games.setdefault(game.name, game) != game:
            raise bad_value(where, f'two different games are called "{game.name}". Rename one.')
    return tuple(games.values())


def checked_house_rules(typed: Mapping[str, str]) -> dict[str, str]:
    """A host's names for games, in lower case."""
    named = {name.strip().lower(): text for name, text in typed.items()}
    if len(named) < len(typed):
        raise InputError("house_rules has one name twice. Keep one.")
    for name in named:
        if not values.NAME.fullmatch(name) or name in (*GAMES, values.ANY):
            raise InputError(
                f'a house rule cannot be called "{name[:60]}". '
                f"Give it a name that no built-in game has, in {values.NAME_RULE}."
            )
    return named


def _named(text: str, origin: Path, house_rules: Mapping[str, str]) -> GameSpec:
    typed, name = loading.parse_game(text), None
    if typed.base in house_rules:
        if typed.options:
            raise ValueError(f"{typed.base} is a house rule. Give its options under house_rules")
        typed, name = loading.parse_game(house_rules[typed.base]), typed.base
    try:
        base, plugin = _base(typed, origin)
    except loading.UnknownGame:
        if house_rules and not name and not typed.base.startswith(loading.OPENSPIEL):
            fix = did_you_mean(typed.base, [*GAMES, *house_rules])
            raise ValueError(f'no game is called "{typed.base[:60]}". {fix}') from None
        raise
    game = house_rule(base, typed.options, name)
    return GameSpec(game.name, base.name, changed_options(game, base), plugin)


def _base(typed: loading.Typed, origin: Path) -> tuple[AnyGame, PluginVersion | None]:
    if typed.is_file:
        path = located(typed.base, origin)
        source = loading.read_source(path)
        # By its name alone, as every other process will load it.
        game = loading.from_source(source, path.name)
        return game, PluginVersion("file", path.name, keep(source))
    if typed.base in GAMES:
        return GAMES[typed.base], None
    found = loading.installed(typed.base)
    return found.game, PluginVersion("package", found.package, found.version)
