"""The entrants' places: in each game, and over all games. House bots have none."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from upcard_server.results.ranks import mean_elos, shared_ranks
from upcard_server.results.standings import Standings
from upcard_server.store.models import Entry


class RatedStage(NamedTuple):
    """The ladder, or a final that has ended."""

    standings: Standings
    entrants: Mapping[int, Entry]
    """By entrant's id, the entries of those who can be placed."""


def game_places(game: str, ladder: RatedStage, final: RatedStage | None) -> dict[int, int]:
    """By entrant's id: the finalists who play the game, then the others who have a rating in it."""

    def ranks(stage: RatedStage) -> dict[int, int]:
        rank = {r.bot: r.rank for r in stage.standings.ratings if r.game == game}
        return {who: rank[e.position] for who, e in stage.entrants.items() if e.position in rank}

    finalists: dict[int, float] = {}
    if final:
        # One whose opponents were all disqualified has no rating, but is a finalist still.
        finalists = {who: math.inf for who, e in final.entrants.items() if game in e.games}
        finalists |= ranks(final)
    return _places([finalists, ranks(ladder)])


def overall_places(ladder: RatedStage, final: RatedStage | None) -> dict[int, int]:
    """By entrant's id: the finalists, then the others who have a rating, each by mean Elo."""

    def means(stage: RatedStage) -> dict[int, float]:
        bots = [entry.position for entry in stage.entrants.values()]
        mean = mean_elos(stage.standings.by_game().values(), bots)
        return {who: -mean[entry.position] for who, entry in stage.entrants.items()}

    rated = {rating.bot for rating in ladder.standings.ratings}
    others = {who: m for who, m in means(ladder).items() if ladder.entrants[who].position in rated}
    return _places([means(final) if final else {}, others])


def within_cut(elos: Mapping[int, float], cut: int | None) -> set[int]:
    """Those among the best `cut`, and any who tie with the last of them."""
    through = sorted(elos.values(), reverse=True)[:cut]
    return {who for who, elo in elos.items() if elo >= through[-1]}


def _places(tiers: Sequence[Mapping[int, float]]) -> dict[int, int]:
    """An entrant counts in the first tier that has them. Within one, lower is better."""
    results: dict[int, tuple[int, float]] = {}
    for number, tier in enumerate(tiers):
        results = {who: (number, figure) for who, figure in tier.items()} | results
    order = sorted(results, key=results.__getitem__)
    return dict(zip(order, shared_ranks(results[who] for who in order), strict=True))
