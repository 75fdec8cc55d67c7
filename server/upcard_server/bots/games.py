"""Holds a bot to the games that its bot.toml names."""

from __future__ import annotations

from collections.abc import Iterable

from upcard_server.bots.bot import Bot
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec


def require_games(bot: Bot, games: Iterable[GameSpec]) -> None:
    """Raise `InputError` unless the bot plays them all."""
    for game in games:
        if not bot.plays(game):
            raise InputError(f'{bot.name} does not play {game}. Add it to "games" in its bot.toml.')
