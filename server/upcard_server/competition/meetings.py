"""Who has met whom on the ladder, kept so that a choice among thousands is a few array passes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np


class Meetings:
    """The scheduled matches at one game. Arrays are by position, and count only `present` bots."""

    def __init__(self) -> None:
        self._met: defaultdict[int, Counter[int]] = defaultdict(Counter)
        """With those of the absent, who may come back."""
        self.count_among([])

    def count_among(self, present: Sequence[bool]) -> None:
        """Say, for each position, whether its bot is in the field."""
        self.present, self.size = np.array(present, bool), sum(present)
        matches, opponents, group = [0] * len(present), [0] * len(present), [-1] * len(present)
        for start in range(len(present)):
            if not present[start] or group[start] >= 0:
                continue
            group[start], reached = start, [start]
            for bot in reached:
                for other, played in self._met[bot].items():
                    if present[other]:
                        matches[bot] += played
                        opponents[bot] += 1
                        if group[other] < 0:
                            group[other] = start
                            reached.append(other)
        self.matches, self.opponents = np.array(matches, int), np.array(opponents, int)
        self.group = np.array(group, int)
        """The same number for all that matches connect."""
        self.groups = len(set(group) - {-1})

    def add(self, first: int, second: int, matches: int) -> None:
        """Note a pairing's matches."""
        counted = self.present[first] and self.present[second]
        for bot, other in (first, second), (second, first):
            if counted:
                self.opponents[bot] += other not in self._met[bot]
                self.matches[bot] += matches
            self._met[bot][other] += matches
        if counted and self.group[first] != self.group[second]:
            self.group[self.group == self.group[second]] = self.group[first]
            self.groups -= 1

    def against(self, bot: int) -> Counter[int]:
        """The bot's matches, by opponent."""
        return self._met[bot]
