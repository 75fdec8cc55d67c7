"""Gives bots their values: one bot for each combination, under a name that says which."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import product

from upcard_server.bots.bot import Bot
from upcard_server.bots.params.keys import require_read
from upcard_server.bots.params.parsing import Params
from upcard_server.errors import InputError, did_you_mean
from upcard_server.limits import MAX_PARAM_ENTRIES, MAX_PARAMS
from upcard_server.text import MAX_NAME

Values = Mapping[str, str]
"""One value for each key."""
Choices = dict[str, tuple[str, ...]]
"""The values to try for each key."""


def with_params(bots: Sequence[Bot], params: Params) -> list[Bot]:
    """The field, with each bot that has several values once for each combination of them."""
    chosen = choices_of(params, [(bot.name, bot.source) for bot in bots])
    return [each for n, bot in enumerate(bots) for each in spread(bot, chosen.get(n, {}))]


def with_one_value(bot: Bot, params: Params, names: Collection[str] = ()) -> Bot:
    """The bot with these values over its own. It also answers to `names`."""
    choices = choices_of(params, [(bot.name, bot.source, *names)]).get(0, {})
    for key, values in choices.items():
        if len(values) > 1:
            raise InputError(f"{bot.name}.{key} has {len(values)} values. Give one.")
    require_read(bot, [*choices])
    values_now = dict(bot.params) | {key: value for key, (value,) in choices.items()}
    return replace(bot, params=tuple(values_now.items()))


def new_and_old(new: Bot, old: Bot, params: Params) -> list[Bot]:
    """Two bots to compare, with their values, and under different names.

    If they share a name, that name stands for both: of two values, NEW gets the first.
    """
    bots, names = [new, old], [new.name, old.name]
    if new.name == old.name:
        names = [new.name[: MAX_NAME - len("-new")] + end for end in ("-new", "-old")]
    chosen = choices_of(params, [(n, b.name, b.source) for n, b in zip(names, bots, strict=True)])
    values: list[dict[str, str]] = [{}, {}]
    for side, choices in chosen.items():
        require_read(bots[side], [*choices])
        for key, given in choices.items():
            if len(given) > 1 and (len(given) > 2 or chosen.get(1 - side, {}).get(key) != given):
                raise InputError(
                    f"{bots[side].name}.{key} has {len(given)} values, but only two bots are "
                    "compared. Give one value, or two and the same bot as NEW and OLD. "
                    "`upcard league` takes more."
                )
            values[side][key] = given[side if len(given) > 1 else 0]
    if new.name == old.name and new.version == old.version and values[0] != values[1]:
        names = [entry_name(new.name, own, varying(values)) for own in values]
    return [
        replace(bot, name=name, params=tuple(own.items()), base_name=bot.name if own else None)
        for bot, name, own in zip(bots, names, values, strict=True)
    ]


def choices_of(params: Params, names: Sequence[Sequence[str]]) -> dict[int, Choices]:
    """Each bot's values, by its place in `names`: there it has its name, and then any others."""
    chosen: dict[int, Choices] = {}
    for label, values in params.items():
        typed, _, key = label.rpartition(".")
        places = [n for n, own in enumerate(names) if typed == own[0]]
        places = places or [n for n, own in enumerate(names) if typed in own]
        if not places:
            fix = did_you_mean(typed, dict.fromkeys(own[0] for own in names))
            raise InputError(f"there is no bot {typed[:80]!r} here to give {key} to. {fix}")
        for n in places:
            if key in chosen.setdefault(n, {}):
                raise InputError(f"{names[n][0]}.{key} is given twice. Keep one.")
            chosen[n][key] = values
    return chosen


def spread(bot: Bot, choices: Choices, earlier: Sequence[Values] = ()) -> list[Bot]:
    """The bot once for each combination, less those of its `earlier` entries in a league.

    Keys that have no choices keep the values of those entries.
    """
    if not choices:
        return [bot]
    kept = dict.fromkeys(
        tuple((k, v) for k, v in own.items() if k not in choices) for own in earlier or [{}]
    )
    _check_size(bot, len(kept) * math.prod(map(len, choices.values())))
    require_read(bot, [*choices])
    order = [*dict.fromkeys([*(key for own in earlier for key in own), *choices])]
    grid = [
        dict(rest) | dict(zip(choices, values, strict=True))
        for rest in kept
        for values in product(*choices.values())
    ]
    grid = [{key: own[key] for key in order if key in own} for own in grid if own not in earlier]
    _check_size(bot, len(earlier) + len(grid))
    if len(order) > MAX_PARAMS:
        raise InputError(f"{bot.name} may have at most {MAX_PARAMS} keys. Set fewer.")
    shown = varying([*earlier, *grid])
    return [
        replace(
            bot,
            name=entry_name(bot.name, own, shown),
            params=tuple(own.items()),
            base_name=bot.name,
        )
        for own in grid
    ]


def varying(entries: Sequence[Values]) -> list[str]:
    """The keys in which these differ."""
    keys = dict.fromkeys(key for own in entries for key in own)
    return [key for key in keys if len({own.get(key) for own in entries}) > 1]


def entry_name(name: str, values: Values, keys: Sequence[str]) -> str:
    """Such as `mine:depth=3,style=bold`. One that is too long loses its keys, and then its end."""
    shown = {key: values[key] for key in keys if key in values}
    if not shown:
        return name
    full = f"{name}:{written(shown, ',')}"
    if len(full) <= MAX_NAME and not any("," in value for value in shown.values()):
        return full
    brief = f"{name}:{','.join(shown.values())}"
    if len(brief) <= MAX_NAME and len(shown) == len(keys) == brief.count(",") + 1:
        return brief
    digest = hashlib.sha256(ascii((name, shown)).encode()).hexdigest()[:6]
    return f"{brief[: MAX_NAME - len(digest) - 1]}~{digest}"


def written(values: Values, separator: str = ", ") -> str:
    """Such as `depth=3, style=bold`."""
    return separator.join(f"{key}={value}" for key, value in values.items())


def _check_size(bot: Bot, entries: int) -> None:
    if entries > MAX_PARAM_ENTRIES:
        size = f"{entries:,}" if entries < 10**9 else "billions of"
        raise InputError(
            f"those values make {size} entries of {bot.name}, over the limit of "
            f"{MAX_PARAM_ENTRIES}. Try fewer values, or fewer keys at a time."
        )
