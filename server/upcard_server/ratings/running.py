"""Classic running Elo, updated once a mirrored pair, as each player's history."""

import math
from collections.abc import Iterator

import numpy as np

from upcard_server.ratings.results import Ints, Results
from upcard_server.ratings.scale import ELO_PER_STRENGTH, MEAN

K = 16
MAX_POINTS = 200
_BLOCK_PAIRS = 1 << 14


def running_elo(results: Results, paired: bool = True) -> list[list[tuple[int, float]]]:
    """For each player, at most 200 evenly spaced `(pairs played, Elo)`, from start to end.

    Results that are not `paired` count one at a time.
    """
    starts = _pair_starts(results) if paired else np.arange(len(results.score))
    sides = np.concatenate([results.first[starts], results.second[starts]])
    totals = np.bincount(sides, minlength=results.players).tolist()
    elo = [MEAN] * results.players
    played = [0] * results.players
    histories = [[(0, MEAN)] for _ in range(results.players)]
    for first, second, score in _pairs(results, starts, paired):
        expected = 1 / (1 + math.exp((elo[second] - elo[first]) / ELO_PER_STRENGTH))
        gain = K * (score - expected)
        for player, change in ((first, gain), (second, -gain)):
            elo[player] += change
            played[player] += 1
            # Point k is due k/199 of the way through, so the last falls on the final pair.
            if played[player] * (MAX_POINTS - 1) >= len(histories[player]) * totals[player]:
                histories[player].append((played[player], elo[player]))
    return histories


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


def _pairs(results: Results, starts: Ints, paired: bool) -> Iterator[tuple[int, int, float]]:
    """Each pair's players and the first one's mean score, unpacked a block at a time."""
    for offset in range(0, len(starts), _BLOCK_PAIRS):
        rows = starts[offset : offset + _BLOCK_PAIRS]
        score = results.score[rows]
        if paired:
            score = (score + 1 - results.score[rows + 1]) / 2
        first, second = results.first[rows], results.second[rows]
        yield from zip(first.tolist(), second.tolist(), score.tolist(), strict=True)
