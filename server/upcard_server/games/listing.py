"""Describes the games on this machine, for `upcard games`."""

from __future__ import annotations

from typing import NamedTuple

from upcard.games import GAMES
from upcard.games.base import AnyGame, GameError
from upcard.games.match import most_deals
from upcard.games.options import options_of
from upcard.plugins.loading import entry_points_by_name, installed
from upcard_server.text import count


class GameRow(NamedTuple):
    """A game that can be named. If it does not load, `problem` says why."""

    game: str
    package: str | None
    """None if it is built in."""
    version: str | None
    target: int | None = None
    deals: int | None = None
    options: tuple[str, ...] = ()
    problem: str | None = None


def length_in_words(target: int | None, deals: int) -> str:
    """How long a match is, such as "first to 7" or "10 deals"."""
    return f"first to {target:,}" if target else count(deals, "deal")


def list_games() -> list[GameRow]:
    """The built-in games, and then those of installed packages, each of which is imported."""
    rows = [_described(GameRow(name, None, None), game) for name, game in GAMES.items()]
    for name, point in entry_points_by_name().items():
        assert point.dist
        row = GameRow(name, point.dist.name, point.dist.version)
        try:
            rows.append(_described(row, installed(name).game))
        except (GameError, ValueError) as error:
            rows.append(row._replace(problem=str(error)))
    return rows


def _described(row: GameRow, game: AnyGame) -> GameRow:
    options = tuple(options_of(game))
    return row._replace(target=game.target or None, deals=most_deals(game), options=options)
