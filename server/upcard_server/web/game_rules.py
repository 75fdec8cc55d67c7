"""The page that states the rules in force: a house rule's options, and a plug-in's own text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from upcard.games.base import GameError
from upcard.games.options import OptionRow, describe_options, write_value
from upcard.plugins.plugin import Plugin
from upcard_server.game_spec import GameSpec
from upcard_server.games.loading import GameMissing, rules_of
from upcard_server.web.game_names import match_length
from upcard_server.web.links import Links
from upcard_server.web.markdown import text_html
from upcard_server.web.render import render


@dataclass(frozen=True)
class _Stated:
    game: GameSpec
    options: list[OptionRow]
    length: str = ""
    html: str = ""
    problem: str = ""


def game_rules_page(links: Links, games: Sequence[GameSpec], of: str) -> str:
    """The rules of these games. `of` says where they are in force."""
    stated = [_stated(game) for game in games]
    return render("game_rules.html", links, section="Rules", games=stated, of=of)


def why_unusable(game: GameSpec, error: GameMissing | GameError) -> str:
    """For any visitor, so without what the game raised, which may name hidden cards or paths."""
    if isinstance(error, GameMissing):
        return str(error)[:1].upper() + str(error)[1:]
    return f"The game {game.base} has a fault."


def _stated(game: GameSpec) -> _Stated:
    try:
        rules = rules_of(game)
        text = rules.rules_text() if isinstance(rules, Plugin) else ""
    except (GameMissing, GameError) as error:
        known = [OptionRow(key, write_value(v), None, "", "") for key, v in game.options.items()]
        return _Stated(game, known, problem=why_unusable(game, error))
    options = sorted(describe_options(rules), key=lambda row: row.base_value is None)
    return _Stated(game, options, match_length(rules), text_html(text, top=3))
