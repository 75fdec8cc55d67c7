"""The errors that reach users. A bot's fault is not among them: that is a forfeit."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Something that the user can put right. The message says what, where and how."""


class RefereeError(Exception):
    """A fault of Upcard's own, for which no bot is charged."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or all of them if none is near."""
    known = list(choices)
    near = difflib.get_close_matches(word.lower(), known, n=1)
    return f'Did you mean "{near[0]}"?' if near else f"Choose from: {', '.join(known[:30])}."
