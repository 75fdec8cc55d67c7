"""Gives the rules that a `GameSpec` stands for, or says what to install."""

from __future__ import annotations

from functools import lru_cache

from upcard.games import GAMES
from upcard.games.base import AnyGame
from upcard.games.options import house_rule
from upcard.plugins.loading import UnknownGame, from_source, installed
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec, PluginVersion
from upcard_server.games.kept import kept


class GameMissing(InputError):
    """This machine does not have a game, or has another version. The message says what to get."""


@lru_cache(64)
def rules_of(game: GameSpec) -> AnyGame:
    """The game, ready to play. Raises `GameMissing`, or `GameError` if a plug-in does not load."""
    base = _plugin(game, game.plugin) if game.plugin else GAMES.get(game.base)
    if base is None:
        raise GameMissing(f'this Upcard does not know the game "{game.base[:60]}". Upgrade it.')
    try:
        return house_rule(base, game.options, game.name)
    except ValueError as error:
        raise GameMissing(f"the rules of {game.name[:60]} cannot be used here: {error}.") from None


def _plugin(game: GameSpec, plugin: PluginVersion) -> AnyGame:
    name, source, version = game.base[:60], plugin.source[:100], plugin.version[:64]
    if plugin.kind == "file":
        if (code := kept(plugin.version)) is None:
            raise GameMissing(
                f"the game {name} is not on this machine. Get its file from the host, and add "
                f"--game with its path. It is {source}, version {version[:12]}."
            )
        return from_source(code, source)
    fix = f"Install the package {source}, version {version}, beside Upcard."
    try:
        found = installed(game.base)
    except UnknownGame:
        raise GameMissing(f"the game {name} is not installed. {fix}") from None
    if (found.package, found.version) != (plugin.source, plugin.version):
        other = f"{found.package} {found.version}"
        raise GameMissing(f"the game {name} is installed, but with the rules of {other}. {fix}")
    return found.game
