"""Results that could not have happened are refused."""

import pytest

from tests.ratings.rows import results_of


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((0, 2, 1, 0), "player outside"),
        ((-1, 0, 1, 0), "player outside"),
        ((1, 1, 1, 0), "against itself"),
        ((0, 1, 2, 0), "score outside"),
        ((0, 1, float("nan"), 0), "score outside"),
        ((0, 1, 1, -1), "negative cluster"),
    ],
)
def test_impossible_row_is_refused(row, cause):
    with pytest.raises(ValueError, match=cause):
        results_of(2, [row])
