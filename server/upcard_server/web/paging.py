"""Cuts a long table into pages, on each of which the reader still finds their own rows."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from fastapi import HTTPException

TABLE_ROWS = 100
MOST_CHOICES = 600
"""A menu of bots lists no more. In a larger field they are chosen from the standings."""


class Paging(NamedTuple):
    """One page of a table. Rows are counted from 0, and pages from 1."""

    page: int
    pages: int
    size: int

    @classmethod
    def of(cls, total: int, page: int, size: int = TABLE_ROWS) -> Paging:
        """Raises a 404 for a page past the end."""
        pages = max(1, math.ceil(total / size))
        if page > pages:
            raise HTTPException(404, f"There is no such page: this list ends at page {pages}.")
        return cls(page, pages, size)

    def rows(self, total: int, own: Iterable[int] = ()) -> list[int]:
        """Those to show of so many: the page's, and each of `own` with its neighbours."""
        near = {row + step for row in own for step in (-1, 0, 1)}
        wanted = near.union(range((self.page - 1) * self.size, self.page * self.size))
        return sorted(row for row in wanted if 0 <= row < total)
