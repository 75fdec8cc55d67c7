"""How many tables to keep open, going by how long the batches take."""

from __future__ import annotations

from math import inf

FEWEST, MOST = 4, 512
_STEP = 8
_BATCH_SECONDS = 0.05
"""Unless told otherwise, open as many tables as make a batch this long. More would save nothing,
and would keep slow bots' results waiting."""
_FIXED_COSTS = 4
"""A bot with a shared clock may be slow for any number of turns, however few. Its batches may last
this many times as long as its quickest."""


class TableCount:
    """With `tables`, it is that many whatever the batches take."""

    def __init__(self, tables: int | None) -> None:
        self._automatic = tables is None
        self.most = tables or MOST
        """Lower it to what the bots can take."""
        self._wanted = tables or FEWEST
        self._quickest: dict[object, float] = {}
        """By player, the seconds of the shortest batch on a shared clock."""

    @property
    def wanted(self) -> int:
        """How many should be open now."""
        return min(self._wanted, self.most)

    def fit(self, turns: int, seconds: float, shared_clock_of: object = None) -> None:
        """Take in one batch, and the player if it was on a shared clock."""
        if not self._automatic:
            return
        aim, seconds = _BATCH_SECONDS, max(seconds, 1e-6)
        if player := shared_clock_of:
            self._quickest[player] = min(self._quickest.get(player, inf), seconds)
            aim = max(aim, _FIXED_COSTS * self._quickest[player])
        self._wanted = max(FEWEST, min(int(turns * aim / seconds), self._wanted + _STEP))
