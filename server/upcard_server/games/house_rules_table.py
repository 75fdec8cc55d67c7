"""Reads the [house_rules] of a TOML file, each into the text that `--game` would take."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

from upcard.games import GAMES
from upcard.games.options import write_value
from upcard.plugins import values
from upcard_server.errors import InputError
from upcard_server.games.naming import split_games
from upcard_server.limits import MAX_GAMES

_EXAMPLE = 'long66 = "66:target=11"'
_BASE_KEYS = ("game", "base")


def _texts(table: object) -> dict[str, str]:
    if not isinstance(table, dict):
        raise InputError(
            "house_rules must be a section. End the file with a line [house_rules], "
            f"and below it one such as {_EXAMPLE}."
        )
    if len(table) > MAX_GAMES:
        raise InputError(f"house_rules has over {MAX_GAMES} names. Leave some out.")
    texts: dict[str, str] = {}
    for typed, value in table.items():
        name = _name(typed)
        if name in texts:
            raise InputError(f'house_rules has "{name}" twice. Keep one.')
        texts[name] = _text(value, f"house_rules.{name}")
    return texts


def _name(typed: str) -> str:
    name = typed.strip().lower()
    if name in _BASE_KEYS or any(name in game.rules._fields for game in GAMES.values()):
        raise InputError(
            f'house_rules: "{name}" is part of a house rule, and not a name for one. '
            f"Write a name, a game and its options, as {_EXAMPLE}."
        )
    if not values.NAME.fullmatch(name) or name in (*GAMES, values.ANY):
        raise InputError(
            f'house_rules: a house rule cannot be called "{name[:60]}". '
            f"Give it a name that no built-in game has, in {values.NAME_RULE}, as {_EXAMPLE}."
        )
    return name


def _text(value: object, where: str) -> str:
    text = _joined(value, where) if isinstance(value, dict) else value
    if type(text) not in (str, int):
        raise InputError(f"{where} must be a game and its options, as {_EXAMPLE}.")
    first, *more = split_games([str(text)], where)
    if more:
        raise InputError(
            f'{where}: "{more[0][:60]}" would be a second game. Give one, with each option as '
            f"NAME=VALUE: {_EXAMPLE}."
        )
    return first


def _joined(table: Mapping[str, object], where: str) -> str:
    """A section with a game, and a key for each option."""
    bases, options = [], []
    for typed, value in table.items():
        key = re.sub(r"[-\s]", "_", typed.strip().lower())
        if not isinstance(value, int | str):
            raise InputError(
                f"{where}: {key[:60]} must be a whole number, true, false, or a word in quotes."
            )
        if key in _BASE_KEYS:
            bases.append(str(value))
        elif re.fullmatch(r"\w+=[^,;\s]+", option := f"{key}={write_value(value).strip()}"):
            options.append(option)
        else:
            fix = "Give one word, with _ for a space."
            raise InputError(f'{where}: {key[:60]} cannot be "{str(value)[:60]}". {fix}')
    if len(bases) != 1 or not bases[0].strip():
        raise InputError(f'{where} must say once which game it varies, as game = "66".')
    return ",".join(bases + options)


HouseRulesTable = Annotated[dict[str, str], BeforeValidator(_texts)]
"""By name, in lower case."""
