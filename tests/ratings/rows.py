"""Results, written as rows."""

import numpy as np

from upcard_server.ratings.results import Results

_ROW = np.dtype([("first", "i4"), ("second", "i4"), ("score", "f8"), ("cluster", "i8")])


def results_of(players, rows):
    """Each row is `(first, second, score, cluster)`."""
    records = np.fromiter(map(tuple, rows), dtype=_ROW)
    return Results(players, *(records[column] for column in _ROW.names))
