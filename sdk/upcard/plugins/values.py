"""Checks each value that a plug-in game hands over, and holds it to a limit."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sized
from enum import Enum
from numbers import Integral
from typing import Any

from upcard.games.base import MAX_NOTATION, Outcome, State
from upcard.games.cards import Card, Rank, Suit
from upcard.plugins.faults import Broken

MAX_DEALS = 100
MAX_MOVES = 1000
"""In one deal."""
MAX_DECK = 10_000
"""Characters, with a space after each word."""
MAX_POINTS = 1_000_000
"""Either way, for one deal."""
MAX_LEGAL_MOVES = 10_000
MAX_FEATURES = 100_000
ANY = "any"
"""In a bot.toml, every game. So no game may be called this."""
NAME = re.compile("[a-z0-9][a-z0-9_-]{0,39}")
NAME_RULE = "up to 40 of a-z, 0-9, _ and -"


def whole(value: object, what: str, low: int, high: int) -> int:
    """The value, if it is a whole number within the limits."""
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise Broken(f"{what} is {value!r:.60}. It must be a whole number from {low:,} to {high:,}")
    return int(value)


def notation(move: object) -> str:
    """The text by which bots and records know a move."""
    text = " ".join(str(move).split())
    if not 0 < len(text) <= MAX_NOTATION or not text.isprintable():
        raise Broken(f"a move reads {text!r:.60}. Use 1 to {MAX_NOTATION} printable characters")
    if type(move).__str__ is object.__str__ and type(move).__repr__ is object.__repr__:
        raise Broken(f"a move reads {text:.60}. Give its class a __str__, or use texts as moves")
    return text


def words(deck: Iterable[object], what: str) -> list[str]:
    """The words of a deck or a pack."""
    found = [str(word) for word in deck]
    for word in found:
        if not 0 < len(word) <= MAX_NOTATION or " " in word or not word.isprintable():
            raise Broken(
                f"{what} has {word!r:.60}. Each must be a word of up to {MAX_NOTATION} characters"
            )
    if sum(map(len, found)) + len(found) > MAX_DECK:
        raise Broken(f"{what} has over {MAX_DECK:,} characters. Use fewer words, or shorter ones")
    return found


def outcome(value: object) -> Outcome:
    """How a deal ended, with at least one reason."""
    if not isinstance(value, Outcome) or not _is_pair(value.points):
        raise Broken(
            f"outcome is {value!r:.60}. Set it to None, or at the end to the points by seat, "
            "as upcard.Outcome((1, 0))"
        )
    first, second = (whole(p, "a deal's score", -MAX_POINTS, MAX_POINTS) for p in value.points)
    given = [*value.reasons] if isinstance(value.reasons, Iterable) else [value.reasons]
    if not all(map(_is_pair, given)):
        raise Broken(
            f"an outcome's reasons are {value.reasons!r:.60}. Give pairs of a seat, or None, and "
            'words, as [(0, "has the higher card")]'
        )
    reasons = tuple(
        (None if seat is None else whole(seat, "a reason's seat", 0, 1), str(phrase))
        for seat, phrase in given
    )
    return Outcome((first, second), reasons or ((0, f"scores {first}"), (1, f"scores {second}")))


def features(given: Any) -> list[float]:
    """What a game's `features` has returned."""
    wanted = f"a flat list of 1 to {MAX_FEATURES:,} numbers"
    try:
        fits = not isinstance(given, str | dict | set) and 0 < len(given) <= MAX_FEATURES
        numbers = [*map(float, given)] if fits else []
    except (TypeError, ValueError):
        numbers = []
    if not numbers:
        raise Broken(f"features returned {given!r:.60}. It must return {wanted}")
    for place, number in enumerate(numbers):
        if not -1 <= number <= 1:
            raise Broken(f"feature {place} is {number:g}. Scale it to lie from -1 to 1")
    return numbers


def _is_pair(value: object) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str | dict | set) and len(value) == 2


def as_json(value: Any) -> Any:
    """A view as a bot reads it, and sharing nothing with the state. Cards become their text."""
    if isinstance(value, Card | Suit | Rank):
        return str(value)
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if isinstance(value, Enum):
        return str(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif hasattr(type(value), "__dataclass_fields__") and not isinstance(value, State):
        # Imported late, since it slows the start of every worker.
        from dataclasses import fields

        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    raise Broken(
        f"a view holds a value of type {type(value).__name__}, which is not JSON. "
        "Use dicts, lists, texts, cards, finite numbers, booleans and None"
    )
