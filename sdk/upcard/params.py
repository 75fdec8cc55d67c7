"""A bot's parameters: constants that `--param BOT.KEY=VALUE` sets through the environment."""

import math
import os
import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

PREFIX = "UPCARD_PARAM_"
KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]*")

_Value = TypeVar("_Value", bool, int, float, str)
_Result = TypeVar("_Result")

_defaults_only = ContextVar("defaults_only", default=False)

_TRUE = ("true", "yes", "on", "1")
_FALSE = ("false", "no", "off", "0")


def param(key: str, default: _Value) -> _Value:
    """The value that `--param BOT.KEY=VALUE` gave this bot, or else `default`.

    The value has the default's type: bool, int, float or str. It is read from the environment
    variable `UPCARD_PARAM_KEY`, with the key in capitals.

        DEPTH = upcard.param("depth", 3)
    """
    if not isinstance(key, str) or not KEY.fullmatch(key):
        raise ValueError(
            f"upcard.param: {key!r} cannot be a key. Use letters, digits and underscores, "
            'such as "max_depth".'
        )
    if not isinstance(default, (bool, int, float, str)):
        raise TypeError(
            f"upcard.param: the default of {key} is {default!r}. "
            "Use a number, a string, True or False."
        )
    text = os.environ.get(variable(key))
    if text is None or _defaults_only.get():
        return default
    if isinstance(default, bool):
        if text.lower() not in _TRUE + _FALSE:
            raise _unreadable(key, text, default, "true or false")
        return text.lower() in _TRUE
    if isinstance(default, int):
        try:
            return int(text)
        except ValueError:
            number = _number(text)
        if number is None:
            raise _unreadable(key, text, default, "a whole number")
        if not number.is_integer():
            advice = f"a whole number, or write the default as {default}.0"
            raise _unreadable(key, text, default, advice)
        return int(number)  # 1e3
    if isinstance(default, float):
        number = _number(text)
        if number is None:
            raise _unreadable(key, text, default, "a number")
        return number
    return text


def with_defaults(function: Callable[[], _Result]) -> _Result:
    """Run another bot's code in this process, whose parameters are not meant for it."""
    before = _defaults_only.set(True)
    try:
        return function()
    finally:
        _defaults_only.reset(before)


def variable(key: str) -> str:
    """The environment variable that carries a parameter."""
    return PREFIX + key.upper()


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return None if math.isnan(number) else number


def _unreadable(key: str, text: str, default: object, wanted: str) -> ValueError:
    return ValueError(
        f"upcard.param: {key} cannot be {text!r}, since its default is {default!r}. Give {wanted}."
    )
