"""Classic running Elo, updated once a pair of matches, as each player's history."""

import math
from collections.abc import Iterator

import numpy as np

from upcard_server.ratings.results import Floats, Ints, Results
from upcard_server.ratings.scale import ELO_PER_STRENGTH, MEAN

K = 16
MAX_POINTS = 200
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
    return list(map(_history, elo, by_player))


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


def _history(start: float, changes: Floats) -> list[tuple[int, float]]:
    elo = np.concatenate([[start], changes]).cumsum()
    # Point k is due k/199 of the way through, so the last falls on the final pair.
    due = np.unique(-(-np.arange(MAX_POINTS) * len(changes) // (MAX_POINTS - 1)))
    return list(zip(due.tolist(), elo[due].tolist(), strict=True))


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
