"""Ranks and places, which equal results share: 1, 1, 3."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from string import ascii_lowercase

from upcard_server.store.models import Rating


def shared_ranks(best_first: Iterable[object]) -> list[int]:
    """The rank of each of these results, from 1."""
    ranks: list[int] = []
    for _, equal in groupby(best_first):
        ranks += [len(ranks) + 1] * len(list(equal))
    return ranks


def share_ranks(best_first: Iterable[Rating]) -> None:
    """Give ratings that are equal, in one game and group, the rank of the first of them."""
    for _, (first, *others) in groupby(best_first, lambda r: (r.game, r.group, r.elo)):
        for rating in others:
            rating.rank = first.rank


def crosstable_labels(best_first: Sequence[Rating]) -> list[str]:
    """The ranks of up to 26 bots, with a letter to tell those apart who share one: 1a, 1b, 3."""
    labels = []
    for rank, equal in groupby(rating.rank for rating in best_first):
        size = len(list(equal))
        labels += [f"{rank}{letter if size > 1 else ''}" for letter in ascii_lowercase[:size]]
    return labels


def mean_elos(games: Iterable[Sequence[Rating]], bots: Iterable[int]) -> dict[int, float]:
    """Each bot's mean Elo over the games. Where it has no rating, it gets that game's lowest."""
    elos = [{rating.bot: rating.elo for rating in ratings} for ratings in games]
    filled = [(game, min(game.values())) for game in elos]
    totals = {bot: math.fsum(game.get(bot, lowest) for game, lowest in filled) for bot in bots}
    # Rounding off the sum's noise lets equal bots tie exactly.
    return {bot: round(total / max(len(elos), 1), 4) for bot, total in totals.items()}
