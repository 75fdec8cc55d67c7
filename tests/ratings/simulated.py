"""Round robins with known strengths, in which every pairing shares the luck of each deck."""

from dataclasses import replace
from typing import Any

import numpy as np

from upcard_server.ratings.fit import Fit, fit
from upcard_server.ratings.results import Results
from upcard_server.ratings.scale import Fixed


def league(rng: np.random.Generator, elo: Any, decks: int, luck: float) -> Results:
    """On a share `luck` of the decks one draw, the same for all pairings, settles every match.

    The draw favours a seat, so mirroring cancels it, and each match keeps its true Elo odds.
    """
    a, b = np.triu_indices(len(elo), 1)
    first = np.tile(np.column_stack([a, b]).ravel(), decks)
    second = np.tile(np.column_stack([b, a]).ravel(), decks)
    deck = np.repeat(np.arange(decks), 2 * len(a))
    shared = (rng.random(decks) < luck)[deck]
    draw = np.where(shared, rng.random(decks)[deck], rng.random(len(deck)))
    elo = np.asarray(elo, dtype=float)
    won = draw < 1 / (1 + 10 ** ((elo[second] - elo[first]) / 400))
    return Results(len(elo), first, second, won.astype(float), deck)


def on_fresh_decks(rng: np.random.Generator, elo: Any, rounds: int) -> Results:
    """No two matches share their luck, and each pair of them is a cluster."""
    played = league(rng, elo, rounds, 0)
    return replace(played, cluster=np.arange(len(played.score)) // 2)


def held(rated: Fit, elo: Any, anchor: Fixed | None = None) -> Any:
    """Whether each interval holds the true rating. An anchor's own does not count."""
    elo = np.asarray(elo)
    truth = anchor.elo + elo - elo[anchor.player] if anchor else 1500 + elo - elo.mean()
    inside = (rated.low <= truth) & (truth <= rated.high)
    return np.delete(inside, anchor.player) if anchor else inside


def coverage(rng: np.random.Generator, elo: Any, decks: int, luck: float, leagues: int) -> Any:
    """The share of intervals that hold the true rating."""
    return np.mean([held(fit(league(rng, elo, decks, luck)), elo) for _ in range(leagues)])
