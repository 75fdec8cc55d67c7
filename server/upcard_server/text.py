"""Text for output: its formats, and how to keep it from acting on a terminal or a spreadsheet."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import StrEnum

from upcard_server.errors import bad_value

MAX_NAME = 64

# Control characters other than tab and newline, direction overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Format(StrEnum):
    """How rows are printed."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def printable(text: str) -> str:
    """The text with each control character written out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def csv_cell(text: str) -> str:
    """The text, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def checked_name(name: str, what: str = "") -> str:
    """The name without spaces around it. `what` says whose it is, for the error."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or _UNSAFE.search(name) or "\n" in name or "\t" in name:
        raise bad_value(
            what,
            f"{name[: MAX_NAME + 6]!r} will not do as a name. "
            f"Use 1 to {MAX_NAME} printable characters.",
        )
    return name


def count(number: int, noun: str) -> str:
    """Such as "1 match" or "1,200 matches"."""
    ending = "" if number == 1 else "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{ending}"


def score_text(pair: Sequence[int]) -> str:
    """Such as "7-3", or "4 to -4" if a hyphen would run into a minus sign."""
    return ("-" if min(pair) >= 0 else " to ").join(map(str, pair))
