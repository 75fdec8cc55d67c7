"""The games to try a bot at when none is named."""

from __future__ import annotations

from contextlib import suppress

from upcard.plugins.loading import names_a_file
from upcard.plugins.values import ANY
from upcard_server.bots.bot import Bot
from upcard_server.errors import InputError
from upcard_server.games.naming import DEFAULT_GAMES, named_games


def default_games(bot: Bot) -> list[str]:
    """Those in its bot.toml that this machine has, or with none there the usual ones."""
    listed, here = [name for name in bot.games or () if name != ANY], []
    # A bot's own files must never choose code to run outside its sandbox.
    for name in (name for name in listed if not names_a_file(name)):
        with suppress(InputError):
            here += [game.name for game in named_games([name])]
    if listed and not here and ANY not in (bot.games or ()):
        raise InputError(
            f"{bot.name} plays only {', '.join(listed)}, which this machine does not have. "
            f"Install the game, or give its file, as in --game {listed[0]}.py."
        )
    return here or list(DEFAULT_GAMES)
