"""Checks the names of games that people type."""

from __future__ import annotations

import re
from collections.abc import Iterable

from upcard.games import GAMES
from upcard_server.errors import bad_value, did_you_mean


def checked_games(typed: Iterable[str], where: str = "") -> tuple[str, ...]:
    """The games named, each once. Case does not matter, and commas may separate them."""
    names = [name for text in typed for name in re.split(r"[,;\s]+", text.lower()) if name]
    for name in names:
        if name not in GAMES:
            raise bad_value(where, f'no game is called "{name[:60]}". {did_you_mean(name, GAMES)}')
    if not names:
        raise bad_value(where, f"name at least one game, from: {', '.join(GAMES)}.")
    return tuple(dict.fromkeys(names))
