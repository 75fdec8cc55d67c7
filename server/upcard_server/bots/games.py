"""Reads the games that a bot.toml names, and says why a bot is left out of one."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence

from upcard.games import GAMES
from upcard.plugins.values import ANY
from upcard_server.bots.bot import Bot
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec
from upcard_server.shipped import names_shipped

_NEAR = 0.75
"""How alike a typo and its game are. "scopone" is further than this from "scopa"."""
_MEANT = dict.fromkeys(("all", "*"), ANY) | dict.fromkeys(
    ("sixty-six", "sixty_six", "sixtysix"), "66"
)
_EXTENDED = re.compile(rf"({'|'.join(GAMES)})([0-9_-].*|..+)")
"""As "scopa15" or "66-short": a host's name for another game, and no typo."""
_MAX_LISTED = 200


def game_names(typed: tuple[str, ...]) -> tuple[str, ...]:
    """The names in `games`. They are only compared with a league's, so none has to be installed."""
    names = tuple(dict.fromkeys(re.findall(r"[^,;\s]+", ",".join(typed).lower())))
    if not names:
        raise InputError(f'name at least one game, or "{ANY}".')
    for name in names:
        if "=" in name or name.endswith(".py"):
            raise InputError(
                f'"{name[:60]}" is no game\'s name. Write the name alone, with no file and no '
                "options: a bot that plays a game plays its house rules too."
            )
        if name not in (*GAMES, ANY) and (meant := _meant(name)):
            other = "" if meant == ANY else f' For a plug-in game of that name, write "{ANY}".'
            raise InputError(f'no game is called "{name[:60]}". Did you mean "{meant}"?{other}')
    return names


def _meant(name: str) -> str | None:
    near = [] if _EXTENDED.fullmatch(name) else difflib.get_close_matches(name, GAMES, 1, _NEAR)
    return _MEANT.get(name) or next(iter(near), None)


def is_shipped(bot: Bot) -> bool:
    """Whether it is one of Upcard's own, under any name."""
    return names_shipped(bot.source.rpartition("=")[2], bot.origin)


def why_not_played(bot: Bot, games: Sequence[GameSpec]) -> str:
    """What the bot plays in place of these games, and the fix. It goes after "it" or a name."""
    if bot.games is None and is_shipped(bot):
        return "plays only the built-in games. Put random in its place, which plays any."
    if bot.games is None:
        return f'plays only the built-in games. Add games = ["{ANY}"] to its bot.toml.'
    plays = f"plays only {', '.join(bot.games)[:_MAX_LISTED]}."
    bases = list(dict.fromkeys(game.base for game in games))
    if typo := _typo(bot.games, bases):
        return f'{plays} Did you mean "{typo}" under `games` in its bot.toml?'
    quoted = ", ".join(f'"{name}"' for name in bases)
    return f'{plays} Add {quoted} or "{ANY}" to `games` in its bot.toml.'


def _typo(named: Sequence[str], bases: Sequence[str]) -> str | None:
    """The game that one of the names is near. It may lack a prefix, such as "openspiel:"."""
    unknown = [name for name in named if name not in GAMES]
    for base in bases:
        for form in (base, base.rpartition(":")[2]):
            if difflib.get_close_matches(form, unknown, 1, _NEAR):
                return base
    return None


def game_warnings(bot: Bot, games: Sequence[GameSpec]) -> list[str]:
    """A line if the bot sits out some of the games, and its author may not have meant that."""
    missed = [game for game in games if not bot.plays(game)]
    named = [name for name in bot.games or () if all(name not in (g.name, g.base) for g in games)]
    if not missed or (bot.games and not _typo(named, [game.base for game in missed])):
        return []
    names = ", ".join(game.name for game in missed)
    return [f"{bot.name} sits out {names}: it {why_not_played(bot, missed)}"]


def require_games(bot: Bot, games: Iterable[GameSpec]) -> None:
    """Raise `InputError` unless the bot plays them all."""
    for game in games:
        if not bot.plays(game):
            raise InputError(f"{bot.name} does not play {game}: it {why_not_played(bot, [game])}")
