"""How a game's name, which may be long and hold any mark, goes into pages and addresses."""

from __future__ import annotations

import hashlib
import re

from upcard.games.base import AnyGame
from upcard.games.match import most_deals
from upcard.plugins.values import NAME
from upcard_server.games.listing import length_in_words


def game_title(name: str) -> str:
    """The name with a capital, and with spaces at which a line may break."""
    return re.sub("([:,])", r"\1 ", name[:1].upper() + name[1:])


def game_slug(name: str) -> str:
    """A short form that is safe as an id, in an address and in a file's name."""
    if NAME.fullmatch(name):
        return name
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return f"{re.sub('[^a-z0-9]+', '-', name.lower())[:30].strip('-')}-{digest[:10]}"


def match_length(game: AnyGame) -> str:
    """Such as "first to 7" or "10 deals"."""
    return length_in_words(game.target, most_deals(game))
