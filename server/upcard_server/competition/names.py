"""When two names count as one, and how namesakes are told apart."""

from __future__ import annotations

import re
import unicodedata

MAX_NAME = 56
"""Short enough to leave room for a version's number."""


def name_key(name: str) -> str:
    """What is left of a name without its case, spacing and invisible characters."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in plain if not c.isspace() and unicodedata.category(c) != "Cf")


def name_words(name: str) -> tuple[str, ...]:
    """Its words without order or accents, so that "Last, First" gives the same as "First Last"."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not "\u0300" <= c <= "\u036f")
    return tuple(sorted(map(name_key, plain.replace(",", " ").replace("-", " ").split())))


def without_number(name: str) -> tuple[str, int]:
    """What `numbered` left of the name, and its number."""
    found = re.fullmatch(r"(.+?) ?\(([1-9][0-9]{0,3})\)", name)
    return (found[1], int(found[2])) if found else (name, 1)


def numbered(name: str, number: int) -> str:
    """The name under which the first, second or a later bearer of it is entered."""
    suffix = f" ({number})"
    return name if number == 1 else name[: MAX_NAME - len(suffix)].rstrip() + suffix
