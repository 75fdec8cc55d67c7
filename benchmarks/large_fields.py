"""Large fields of known strengths, in the shapes that are hardest on an estimated interval."""

from typing import Any, NamedTuple

import numpy as np

from upcard_server.ratings.results import Results
from upcard_server.ratings.scale import Fixed


class Field(NamedTuple):
    elo: Any
    results: Results
    anchor: Fixed | None = None


def played(rng: np.random.Generator, elo: Any, pairings: Any, rounds: int = 5) -> Results:
    """On fresh decks: so many pairs of matches for each row of `pairings`."""
    pairs = np.repeat(pairings, rounds, axis=0)
    first, second = pairs.ravel(), pairs[:, ::-1].ravel()
    won = rng.random(len(first)) < 1 / (1 + 10 ** ((elo[second] - elo[first]) / 400))
    return Results(len(elo), first, second, won.astype(float), np.arange(len(first)) // 2)


def paired_off(rng: np.random.Generator, players: Any, times: int = 20) -> Any:
    """Each meets so many others at random."""
    even = len(players) // 2 * 2
    return np.vstack([rng.permutation(players)[:even].reshape(-1, 2) for _ in range(times)])


def ladder(rng: np.random.Generator, size: int) -> Field:
    """200 matches each."""
    elo = rng.normal(0, 300, size)
    return Field(elo, played(rng, elo, paired_off(rng, np.arange(size))))


def anchored(rng: np.random.Generator, size: int) -> Field:
    """As in a competition, everybody meets the anchor."""
    elo, others = np.append(0, rng.normal(0, 300, size - 1)), np.arange(1, size)
    pairings = np.vstack([np.column_stack([0 * others, others]), paired_off(rng, others, 19)])
    return Field(elo, played(rng, elo, pairings), Fixed(0, 1500))


def rare_anchor(rng: np.random.Generator, size: int) -> Field:
    """The anchor has ten matches."""
    elo = np.append([0, 0], rng.normal(0, 300, size - 2))
    pairings = np.vstack([[0, 1], paired_off(rng, np.arange(1, size))])
    return Field(elo, played(rng, elo, pairings), Fixed(0, 1500))


def newcomers(rng: np.random.Generator, size: int) -> Field:
    """Three opponents each."""
    elo = rng.normal(0, 300, size)
    ring = np.column_stack([np.arange(size), np.roll(np.arange(size), 1)])
    return Field(elo, played(rng, elo, np.vstack([ring, paired_off(rng, np.arange(size), 1)])))


def chain(rng: np.random.Generator, size: int) -> Field:
    """Each meets only its two neighbours, 40 times."""
    elo, order = rng.normal(0, 100, size), np.arange(size)
    return Field(elo, played(rng, elo, np.column_stack([order[:-1], order[1:]]), 20))


def two_groups(rng: np.random.Generator, size: int) -> Field:
    """Two ladders, with ten matches between them."""
    elo, (left, right) = rng.normal(0, 300, size), np.array_split(np.arange(size), 2)
    elo[right[0]] = elo[0]
    pairings = np.vstack([paired_off(rng, left), paired_off(rng, right), [0, right[0]]])
    return Field(elo, played(rng, elo, pairings))


def unbeaten(rng: np.random.Generator, size: int) -> Field:
    """One in 50 is far above the rest, and as many are far below."""
    elo, few = rng.normal(0, 300, size), size // 50
    elo[:few], elo[-few:] = 1800, -1800
    return Field(elo, played(rng, elo, paired_off(rng, np.arange(size))))


def shared_decks(rng: np.random.Generator, size: int) -> Field:
    """All pairings play the same 30 mirrored decks, of which half settle their matches."""
    elo = rng.normal(0, 200, size)
    fresh = played(rng, elo, paired_off(rng, np.arange(size), 6), 30)
    first, second, deck = fresh.first, fresh.second, fresh.cluster % 30
    draw = np.where((rng.random(30) < 0.5)[deck], rng.random(30)[deck], rng.random(len(deck)))
    won = draw < 1 / (1 + 10 ** ((elo[second] - elo[first]) / 400))
    return Field(elo, Results(size, first, second, won.astype(float), deck))


SHAPES = ladder, anchored, rare_anchor, newcomers, chain, two_groups, unbeaten, shared_decks
