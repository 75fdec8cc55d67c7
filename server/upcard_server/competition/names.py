"""When two names count as one."""

from __future__ import annotations

import unicodedata


def name_key(name: str) -> str:
    """What is left of a name without its case, spacing and invisible characters."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in plain if not c.isspace() and unicodedata.category(c) != "Cf")
