"""The likelihood's curvature as a sparse matrix, and conjugate gradients to divide by it.

A factorisation will not do: that of a ladder's random pairings fills in almost wholly.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from upcard_server.ratings.results import Floats, Ints


class Curvature:
    """The Laplacian of the pairings `first` against `second`, each with its `information`."""

    def __init__(self, first: Ints, second: Ints, information: Floats, group: Ints) -> None:
        players = len(group)
        half = sparse.csr_matrix((information, (first, second)), shape=(players, players))
        self._weights = (half + half.T).tocsr()
        self.diagonal: Floats = self._weights @ np.ones(players)
        self._group = group
        shares = 1 / np.bincount(group)[group]
        self._means = sparse.csr_matrix((shares, (group, np.arange(players))))

    def solve(self, columns: Floats, shift: float, tolerance: float) -> Floats:
        """Divide each column by the curvature plus `shift`, about the mean of each group.

        SciPy's `cg` takes one column at a time, and would read the matrix again for each.
        """
        scale = 1 / (self.diagonal + shift)[:, None]
        matrix = (sparse.diags(self.diagonal + shift) - self._weights).tocsr()
        residual = self._centred(columns)
        solution, direction = np.zeros_like(residual), residual * scale
        size = _dots(residual, direction)
        goal, work = size * tolerance**2, np.empty_like(residual)
        while np.any(size > goal):
            # A column that is done stands still, or it would go on to divide zero by zero.
            going = size > goal
            bent = matrix @ direction
            length = _ratio(size, _dots(direction, bent), going)
            solution += np.multiply(direction, length, out=work)
            residual -= np.multiply(bent, length, out=work)
            last, size = size, _dots(residual, np.multiply(residual, scale, out=work))
            direction *= _ratio(size, last, going)
            direction += work
        return self._centred(solution)

    def _centred(self, columns: Floats) -> Floats:
        return np.ascontiguousarray(columns - (self._means @ columns)[self._group])


def _dots(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", a, b))


def _ratio(a: Floats, b: Floats, where: NDArray[np.bool_]) -> Floats:
    return np.asarray(np.divide(a, b, out=np.zeros_like(a), where=where))
