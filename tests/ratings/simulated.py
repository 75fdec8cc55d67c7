"""Round robins with known strengths, in which every pairing shares the luck of each deck."""

from typing import Any

import numpy as np

from upcard_server.ratings.fit import fit
from upcard_server.ratings.results import Results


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


def coverage(rng: np.random.Generator, elo: Any, decks: int, luck: float, leagues: int) -> Any:
    """The share of intervals that hold the true rating."""
    truth = 1500 + np.asarray(elo) - np.mean(elo)
    fits = (fit(league(rng, elo, decks, luck)) for _ in range(leagues))
    return np.mean([(f.low <= truth) & (truth <= f.high) for f in fits])
