"""Parameters as people write them: `BOT.KEY=V1,V2`, or a league file's [params]."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated

from pydantic import BeforeValidator, ValidationInfo

from upcard.params import KEY
from upcard_server.errors import InputError
from upcard_server.limits import MAX_PARAM_ENTRIES, MAX_PARAM_KEY, MAX_PARAM_VALUE, MAX_PARAMS
from upcard_server.text import printable

Params = Mapping[str, tuple[str, ...]]
"""The values to try, under BOT.KEY. The key is in lower case, and has no dot."""

# A bot's name may have dots, and a value dots and equals signs, so the first .KEY= divides them.
_SETTING = re.compile(rf"(.+?\.\s*{KEY.pattern})\s*=(.*)", re.DOTALL)
_EXAMPLE = "mine.depth=1,2,3"


def read_params(typed: object, what: str = "--param") -> dict[str, tuple[str, ...]]:
    """`Params` from one text, a list of texts, or a table. `what` names them in errors."""
    params: dict[str, tuple[str, ...]] = {}
    for label, values in _from_table(typed, what) if isinstance(typed, dict) else _of(typed, what):
        label = _checked_label(label, what)
        if label in params:
            raise InputError(f"{what}: {label} is given twice. List its values once, with commas.")
        if len(params) == MAX_PARAMS:
            raise InputError(f"{what}: there may be at most {MAX_PARAMS} keys. Set fewer.")
        params[label] = _checked_values(values, f"{what}: {label}")
    return params


def _validated(typed: object, info: ValidationInfo) -> dict[str, tuple[str, ...]]:
    return read_params(typed, "params" if "params" in (info.context or ()) else "--param")


TypedParams = Annotated[dict[str, tuple[str, ...]], BeforeValidator(_validated)]


def _of(typed: object, what: str) -> Iterator[tuple[str, list[str]]]:
    for text in typed if isinstance(typed, list | tuple) else [] if typed is None else [typed]:
        found = _SETTING.fullmatch(text) if isinstance(text, str) else None
        if not found:
            raise InputError(
                f"{what} cannot be {str(text)[:80]!r}. Write BOT.KEY=VALUE, as in {_EXAMPLE}, with "
                "only letters, digits and _ in the key."
            )
        yield found[1], found[2].split(",")


def _from_table(
    table: Mapping[str, object], what: str, path: tuple[str, ...] = ()
) -> Iterator[tuple[str, list[str]]]:
    """TOML reads `v1.2.depth = 3` as tables within tables."""
    for name, value in table.items():
        label = ".".join([*path, name])
        if isinstance(value, dict) and len(path) < MAX_PARAM_KEY:
            yield from _from_table(value, what, (*path, name))
        elif isinstance(value, str):
            yield label, value.split(",")
        else:
            items = value if isinstance(value, list | tuple) else [value]
            yield label, [_as_text(item, f"{what}: {label[:80]}") for item in items]


def _as_text(value: object, what: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and abs(value) >= 10**MAX_PARAM_VALUE:
        raise InputError(f"{what} has a number that is too long. Shorten it.")
    if not isinstance(value, str | int | float):
        raise InputError(f'{what} must be numbers, true, false or "text", such as [1, 2, 3].')
    return str(value)


def _checked_label(label: str, what: str) -> str:
    bot, _, key = (part.strip() for part in label.rpartition("."))
    if not bot:
        raise InputError(f"{what}: whose is {key[:80]!r}? Put the bot's name first, as mine.depth.")
    if not KEY.fullmatch(key) or len(key) > MAX_PARAM_KEY:
        raise InputError(
            f"{what}: {key[:80]!r} cannot be a key. Use up to {MAX_PARAM_KEY} letters, digits and "
            "_, starting with a letter."
        )
    return f"{bot}.{key.lower()}"


def _checked_values(typed: Iterable[str], what: str) -> tuple[str, ...]:
    values = tuple(value.strip() for value in typed)
    if len(values) > MAX_PARAM_ENTRIES:
        raise InputError(f"{what} has {len(values):,} values. Give at most {MAX_PARAM_ENTRIES}.")
    # Windows has no empty environment variables.
    if not values or not all(values):
        raise InputError(
            f"{what} has an empty value. Put no space after a comma, as in {_EXAMPLE}, and no "
            "comma at the end."
        )
    for n, value in enumerate(values):
        if len(value) > MAX_PARAM_VALUE or printable(value) != value or re.search("[\n\t]", value):
            raise InputError(
                f"{what} cannot be {value[:40]!r}. Use 1 to {MAX_PARAM_VALUE} printable characters."
            )
        if value in values[:n]:
            raise InputError(f"{what} has {value!r} twice. Give each value once.")
    return values
