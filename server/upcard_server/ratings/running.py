"""Classic running Elo, updated once a pair of matches, as each player's history."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from upcard_server.ratings.results import Floats, Ints, Results
from upcard_server.ratings.scale import ELO_PER_STRENGTH, MEAN

K = 16
MAX_POINTS = 200
LARGE_FIELD = 600
LARGE_FIELD_POINTS = 12
"""Among more players than `LARGE_FIELD`, the histories would take most of the standings' memory."""
_BLOCK_PAIRS = 1 << 14


def running_elo(
    results: Results, paired: bool = True, start: Floats | None = None, anchor: int | None = None
) -> list[list[tuple[int, float]]]:
    """For each player, at most 200 evenly spaced `(pairs played, Elo)`, from start to end.

    Results that are not `paired` count one at a time. Each player has its `start`, by default
    1500, and the `anchor` stays there.
    """
    elo = [MEAN] * results.players if start is None else start.tolist()
    starts = _pair_starts(results) if paired else np.arange(len(results.score))
    gains = np.fromiter(_gains(results, starts, paired, list(elo), anchor), float, len(starts))
    sides = np.column_stack([results.first[starts], results.second[starts]]).ravel()
    changes = np.column_stack([gains, -gains]).ravel()
    if anchor is not None:
        changes[sides == anchor] = 0
    ends = np.bincount(sides, minlength=results.players).cumsum()
    by_player = np.split(changes[np.argsort(sides, kind="stable")], ends)[:-1]
    points = MAX_POINTS if results.players <= LARGE_FIELD else LARGE_FIELD_POINTS
    return [_history(first, own, points) for first, own in zip(elo, by_player, strict=True)]


def _gains(
    results: Results, starts: Ints, paired: bool, elo: list[float], anchor: int | None
) -> Iterator[float]:
    """What each pair adds to its first player's Elo, and takes from the second's."""
    for offset in range(0, len(starts), _BLOCK_PAIRS):
        rows = starts[offset : offset + _BLOCK_PAIRS]
        scores = results.score[rows]
        if paired:
            scores = (scores + 1 - results.score[rows + 1]) / 2
        firsts, seconds = results.first[rows].tolist(), results.second[rows].tolist()
        for first, second, score in zip(firsts, seconds, scores.tolist(), strict=True):
            gain = K * (score - 1 / (1 + math.exp((elo[second] - elo[first]) / ELO_PER_STRENGTH)))
            if first != anchor:
                elo[first] += gain
            if second != anchor:
                elo[second] -= gain
            yield gain


def _history(start: float, changes: Floats, points: int) -> list[tuple[int, float]]:
    elo, due = np.concatenate([[start], changes]).cumsum(), _due(len(changes), points)
    return list(zip(due.tolist(), elo[due].tolist(), strict=True))


@lru_cache(256)
def _due(pairs: int, points: int) -> Ints:
    """Of 200 points, point k is due k/199 of the way through, so the last is on the final pair."""
    return np.unique(-(-np.arange(points) * pairs // (points - 1)))


def _pair_starts(results: Results) -> Ints:
    """The rows that open a mirrored pair."""
    mirrored = (
        (results.cluster[:-1] == results.cluster[1:])
        & (results.first[:-1] == results.second[1:])
        & (results.second[:-1] == results.first[1:])
    )
    # In a run of rows that each mirror the next, only every other one opens a pair.
    rows = np.arange(len(mirrored))
    run_start = np.maximum.accumulate(np.where(mirrored, 0, rows + 1))
    return np.flatnonzero(mirrored & ((rows - run_start) % 2 == 0))
