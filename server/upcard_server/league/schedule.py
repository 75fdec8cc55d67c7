"""Which matches a league consists of, in which order, and how they are grouped into sittings.

A stage is some rounds of some pairings. In each round, every pairing plays twice, with the seats
swapped: both times on that round's decks, unless the league's decks are fresh.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from upcard_server.store.leagues import Plan
from upcard_server.store.models import Entry, Stage

MAX_SITTING = 10_000
"""The most matches in one sitting."""
_MIN_SITTING = 8


class Pairing(NamedTuple):
    """Two bots at one game. In a match or a block, they are given by seat."""

    game: str
    bots: tuple[int, int]

    def mirrored(self) -> Pairing:
        """The same, with the seats swapped."""
        return Pairing(self.game, (self.bots[1], self.bots[0]))


class Block(NamedTuple):
    """The matches of one sitting, each a number and a round. No round occurs twice."""

    pairing: Pairing
    matches: list[tuple[int, int]]


def pairings(games: Sequence[str], entries: Sequence[Entry], stage: Stage) -> list[Pairing]:
    """The stage's pairings, in the order in which each round lists them."""
    found = []
    for game in games:
        bots = [bot for bot in stage.bots if game in entries[bot].games]
        if stage.focus is None:
            found += [Pairing(game, pair) for pair in combinations(bots, 2)]
        elif stage.focus in bots:
            found += [Pairing(game, (stage.focus, bot)) for bot in bots if bot != stage.focus]
    return found


def next_stage(plan: Plan, bots: Sequence[int], rounds: range, focus: int | None = None) -> Stage:
    """A stage to follow all that the plan has so far."""
    stage = Stage(
        league_id=plan.league.id,
        first_number=plan.size + 1,
        size=0,
        first_round=rounds.start,
        rounds=len(rounds),
        bots=list(bots),
        focus=focus,
    )
    stage.size = 2 * len(rounds) * len(pairings(plan.league.games, plan.entries, stage))
    return stage


def last_round(plan: Plan) -> int:
    """The highest round that is scheduled, or 0."""
    return max((stage.first_round + stage.rounds - 1 for stage in plan.stages), default=0)


def _seatings(plan: Plan, stage: Stage) -> list[Pairing]:
    listed = pairings(plan.league.games, plan.entries, stage)
    return [seated for pairing in listed for seated in (pairing, pairing.mirrored())]


def scheduled(plan: Plan) -> Iterator[tuple[int, int, Pairing]]:
    """Every match in schedule order: its number, its round and who sits where."""
    for stage in plan.stages:
        seatings, number = _seatings(plan, stage), stage.first_number
        for round_ in range(stage.first_round, stage.first_round + stage.rounds):
            for seated in seatings:
                yield number, round_, seated
                number += 1


def still_to_play(plan: Plan, stored: bytearray) -> set[int]:
    """The positions of the entries that have a match which is not stored."""
    return {bot for block in blocks(plan, stored, 1) for bot in block.pairing.bots}


def blocks(plan: Plan, stored: bytearray, jobs: int) -> Iterator[Block]:
    """The matches that are not stored, in sittings as long as still keeps every job busy."""
    for stage in plan.stages:
        first, end = stage.first_number, stage.first_number + stage.size
        if stored.find(0, first, end) < 0:
            continue
        seatings = _seatings(plan, stage)
        parts = max(math.ceil(stage.rounds / MAX_SITTING), math.ceil(jobs / len(seatings)))
        length = max(math.ceil(stage.rounds / parts), _MIN_SITTING)
        for start in range(0, stage.rounds, length):
            offsets = range(start, min(start + length, stage.rounds))
            for index, seated in enumerate(seatings):
                numbered = (
                    (first + o * len(seatings) + index, stage.first_round + o) for o in offsets
                )
                matches = [match for match in numbered if not stored[match[0]]]
                if matches:
                    yield Block(seated, matches)
