"""A plug-in game as numbers: its own `features`, and an action for each of its `all_moves`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from upcard.games.base import AnyGame, Game
from upcard.games.options import base_of
from upcard.learn.base import Encoding, Observation, Score
from upcard.match import Match
from upcard.plugins.loading import OPENSPIEL
from upcard.plugins.plugin import Plugin


@lru_cache(64)
def plugin_encoding(game: AnyGame) -> PluginEncoding:
    """Raises `ValueError`, with what to add, if the game supplies no features."""
    # A live bot is not sent a house rule's options, so an environment must not use them either.
    base = base_of(game)
    assert isinstance(base, Plugin)
    if base.name.startswith(OPENSPIEL):
        raise ValueError(f"{base.name} has no features. Train with OpenSpiel's own rl_environment")
    if type(base.own).features is Game.features:
        raise ValueError(
            f"{base.name} has no features. Add features(self, view) to its Game, returning a list "
            "of numbers from -1 to 1; and unless its moves are its cards, list them in all_moves"
        )
    return PluginEncoding(base)


class PluginEncoding(Encoding):
    """Each move is one action. The features have no names but their places."""

    bounds = (-1.0, 1.0)

    def __init__(self, game: Plugin) -> None:
        self._game = game
        self.actions = tuple(game.every_move())
        self._spelling = {move: (number,) for number, move in enumerate(self.actions)}
        self.features = tuple(map(str, range(len(game.features(Match(game, seed=0).view(0))))))

    def spell(self, view: Any, moves: Sequence[str]) -> list[tuple[int, ...]]:
        try:
            return [self._spelling[move] for move in moves]
        except KeyError as missing:
            raise self._game.blaming.error(
                f"the legal move {missing} is not in all_moves. List there every move that the "
                "game can have, under any options"
            ) from None

    def observe(self, view: Any, seat: int, score: Score, chosen: Sequence[int]) -> Observation:
        numbers = self._game.features(view)
        if len(numbers) != len(self.features):
            raise self._game.blaming.error(
                f"features gave {len(self.features)} numbers for one view and {len(numbers)} for "
                "another. Give as many for every view, under any options"
            )
        return np.array(numbers, np.float32)
