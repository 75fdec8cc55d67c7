"""The table of match results that every rating is computed from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Results:
    """One row a match, in schedule order, among players numbered from 0.

    `score` is the first player's: 1, 0.5 or 0. Rows with the same `cluster` were played with
    the same deck, so they share their luck.
    """

    players: int
    first: Ints
    second: Ints
    score: Floats
    cluster: Ints

    def __post_init__(self) -> None:
        if not len(self.first) == len(self.second) == len(self.score) == len(self.cluster):
            raise ValueError("the columns of the results differ in length")
        for column in (self.first, self.second):
            if np.any((column < 0) | (column >= self.players)):
                raise ValueError(f"a result names a player outside 0 to {self.players - 1}")
        if np.any(self.first == self.second):
            raise ValueError("a result has a player against itself")
        if not np.all((self.score >= 0) & (self.score <= 1)):
            raise ValueError("a result has a score outside 0 to 1")
        if np.any(self.cluster < 0):
            raise ValueError("a result has a negative cluster")
