"""How the results scatter about the fit from one cluster to the next."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from upcard_server.ratings.results import Floats, Ints, Results

_BLOCK_ROWS = 1 << 16
# A matrix product beats indexing until the clusters x players table is this empty.
_DENSE_CELLS_PER_ROW = 16


def cluster_scatter(results: Results, expected: Floats) -> tuple[Floats, Ints]:
    """The filling of the sandwich estimate, and how many clusters each player was in.

    A player's surplus in a cluster is the points won there less those expected. The filling
    sums, over clusters, the product of the surpluses of every two players.
    """
    players = results.players
    scatter = np.zeros((players, players))
    clusters = np.zeros(players, dtype=np.int64)
    for rows, cluster in _blocks(results.cluster):
        first, second = results.first[rows], results.second[rows]
        surplus = results.score[rows] - expected[first, second]
        surplus = np.concatenate([surplus, -surplus])
        cells = np.concatenate([cluster * players + first, cluster * players + second])
        if cluster[-1] * players <= _DENSE_CELLS_PER_ROW * len(rows):
            _add_dense(scatter, clusters, cells, surplus)
        else:
            _add_sparse(scatter, clusters, cells, surplus)
    return scatter, clusters


def _blocks(cluster: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Blocks of whole clusters, to bound memory: the rows, and their clusters renumbered from 0."""
    order = np.argsort(cluster, kind="stable")
    ordered = cluster[order]
    marks = ordered[::_BLOCK_ROWS]
    # Cutting on both sides of a mark gives a huge cluster a block to itself.
    cuts = np.union1d(np.searchsorted(ordered, marks), np.searchsorted(ordered, marks, "right"))
    for start, end in pairwise(np.union1d(cuts, len(order))):
        changes = np.diff(ordered[start:end], prepend=ordered[start]) != 0
        yield order[start:end], np.cumsum(changes, dtype=np.int64)


def _add_dense(scatter: Floats, clusters: Ints, cells: Ints, surplus: Floats) -> None:
    players = len(clusters)
    size = (int(cells[-1]) // players + 1) * players
    table = np.bincount(cells, surplus, size).reshape(-1, players)
    scatter += table.T @ table
    clusters += np.count_nonzero(np.bincount(cells, minlength=size).reshape(-1, players), axis=0)


def _add_sparse(scatter: Floats, clusters: Ints, cells: Ints, surplus: Floats) -> None:
    players = len(clusters)
    filled, cell_of = np.unique(cells, return_inverse=True)
    total = np.bincount(cell_of, surplus)
    cluster, player = np.divmod(filled, players)
    clusters += np.bincount(player, minlength=players)
    # A cluster's cells are adjacent: walk from each cell to every later one of its cluster.
    end = np.searchsorted(cluster, cluster, "right")
    left = right = np.arange(len(filled))
    upper = np.zeros(players * players)
    while len(left):
        np.add.at(upper, player[left] * players + player[right], total[left] * total[right])
        more = right + 1 < end[left]
        left, right = left[more], right[more] + 1
    triangle = upper.reshape(players, players)
    scatter += triangle + np.triu(triangle, 1).T
