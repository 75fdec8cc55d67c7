"""House rules: a game with other options, and how those are written."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from upcard.games.base import AnyGame
from upcard.games.hurricane import Hurricane
from upcard.games.sixty_six import SixtySix
from upcard.plugins.values import MAX_DEALS, MAX_POINTS

Value = bool | int | str
"""An option's value as it is stored. An enum's is its name, in lower case."""

MAX_TEXT = 100
"""Characters, in an option that is a free text."""

_BASES: WeakKeyDictionary[AnyGame, AnyGame] = WeakKeyDictionary()
"""For each house rule, the game that it varies."""
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "off", "0"), False)


class OptionHelp(NamedTuple):
    """What a game says of one of its options."""

    meaning: str
    allowed: str = ""
    """In words, where its type does not say."""


_PLUGIN_HELP = {
    "deals": OptionHelp(
        "The most deals in a match. After the last, the higher score wins.",
        f"1 to {MAX_DEALS:,}",
    ),
    "target": OptionHelp(
        "The match score that wins. With 0, every deal is played.", f"0 to {MAX_POINTS:,}"
    ),
}


class OptionRow(NamedTuple):
    """One option of a game, for a table. The values are as they are typed."""

    name: str
    value: str
    base_value: str | None
    """The base game's, if a house rule has changed it."""
    allowed: str
    meaning: str
    """One sentence; empty for a plug-in's own option."""


def describe_options(game: AnyGame) -> list[OptionRow]:
    """Every option of a game or a house rule, as `load_game` gives it."""
    helps = game.option_help() if isinstance(game, SixtySix | Hurricane) else _PLUGIN_HELP
    usual, rows = options_of(base_of(game)), []
    for key, value in options_of(game).items():
        meaning, allowed = helps.get(key, OptionHelp(""))
        kind = "a whole number" if isinstance(value, int) else "a word"
        allowed = allowed or ", ".join(choices_of(game, key)) or kind
        changed = None if usual[key] == value else write_value(usual[key])
        rows.append(OptionRow(key, write_value(value), changed, allowed, meaning))
    return rows


def options_of(game: AnyGame) -> dict[str, Value]:
    """Every option of the game, with its value."""
    fields = game.rules._asdict() if game.rules is not None else {}
    return {key: v.name.lower() if isinstance(v, Enum) else v for key, v in fields.items()}


def choices_of(game: AnyGame, option: str) -> list[str]:
    """The words that an option may be; none if it is a number or a free text."""
    value = getattr(game.rules, option)
    if isinstance(value, Enum):
        return [name.lower() for name in type(value).__members__]
    return ["true", "false"] if isinstance(value, bool) else []


def parse_options(text: str) -> dict[str, str]:
    """The options in a text such as "target=11,exchange=while_open"."""
    options: dict[str, str] = {}
    for part in re.sub(r"\s*=\s*", "=", text).replace(";", ",").replace(",", " ").split():
        key, _, value = part.partition("=")
        key, value = key.lower().replace("-", "_"), value.strip("\"'")
        if not (key and value):
            raise ValueError(f'"{part[:60]}" is no option. Write each as NAME=VALUE, as target=11')
        if key in options:
            raise ValueError(f'the option "{key[:60]}" is given twice. Keep one')
        options[key] = value
    return options


def write_options(options: Mapping[str, Value]) -> str:
    """The reverse of `parse_options`."""
    return ",".join(f"{key}={write_value(value)}" for key, value in options.items())


def write_value(value: Value) -> str:
    """The value as it is typed."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def changed_options(game: AnyGame, base: AnyGame) -> dict[str, Value]:
    """The options in which a house rule differs from its base game."""
    usual = options_of(base)
    return {key: value for key, value in options_of(game).items() if value != usual[key]}


def base_of(game: AnyGame) -> AnyGame:
    """The game that a house rule varies. Any other game is its own base."""
    return _BASES.get(game, game)


def house_rule(base: AnyGame, options: Mapping[str, Value], name: str | None = None) -> AnyGame:
    """The game with these options. Raises `ValueError`, with the fix, if they make no game.

    Without a name, it is called by the options that it changes, as "66:target=11".
    """
    if not options and name in (None, base.name):
        return base
    return _varied(base, tuple((key, write_value(value)) for key, value in options.items()), name)


# One object for many matches, since what is known of a game's moves is kept by the game.
@lru_cache(64)
def _varied(base: AnyGame, options: tuple[tuple[str, str], ...], name: str | None) -> AnyGame:
    values = {key: _read(base, key, text) for key, text in options}
    game = base.with_rules(base.rules._replace(**values) if values else base.rules)
    changed = write_options(changed_options(game, base))
    game.name, game.base = name or f"{base.name}:{changed}".rstrip(":"), base.name
    _BASES[game] = base
    return game


def _read(game: AnyGame, key: str, text: str) -> Any:
    known = options_of(game)
    if key not in known:
        fix = nearest(key, known) if known else "It has none"
        raise ValueError(f'{game.name} has no option "{key[:60]}". {fix}')
    usual, word = getattr(game.rules, key), text.lower().replace("-", "_")
    choices = choices_of(game, key)
    if isinstance(usual, bool) and word in _BOOLEANS:
        return _BOOLEANS[word]
    if choices and word not in choices:
        raise ValueError(f'{key} cannot be "{text[:60]}". {nearest(word, choices)}')
    if choices:
        return [*type(usual).__members__.values()][choices.index(word)]
    if isinstance(usual, int):
        if not re.fullmatch("[-+]?[0-9]{1,9}", text):
            raise ValueError(
                f'{key} cannot be "{text[:60]}". Give a whole number, as {key}={usual}'
            )
        return int(text)
    if len(text) > MAX_TEXT or not text.isprintable():
        raise ValueError(f"{key} cannot be {text[:60]!r}. Give up to {MAX_TEXT} plain characters")
    return text


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence, but for its full stop, that names any choice near the word, and then all."""
    known = list(choices)
    near = difflib.get_close_matches(word, known, n=1)
    listed = f"Choose from: {', '.join(known[:30])}"
    return f'Did you mean "{near[0]}"? {listed}' if near else listed
