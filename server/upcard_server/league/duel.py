"""A duel: a league of NEW and OLD that grows, stage by stage, until its test decides.

NEW is entry 0. Matches 1 and 2 are the first pair, and so on, with NEW in seat 0 of the odd one.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import asdict

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from upcard_server.bots.bot import Bot
from upcard_server.bots.params.grid import new_and_old
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import sandboxed
from upcard_server.errors import InputError
from upcard_server.league import schedule
from upcard_server.league.entries import check_machine, new_plan
from upcard_server.league.settings import Settings
from upcard_server.ratings.sprt import Hypotheses, SequentialTest, Verdict
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import MATCH
from upcard_server.store.models import DuelOptions, Stage


def new_duel(settings: Settings, hypotheses: Hypotheses, location: str) -> tuple[Plan, list[Bot]]:
    """A duel, not stored yet, and its two bots. `settings.matches` is its cap, over all games."""
    check_machine(settings, location)
    bots = [resolve(typed, settings.origin("bots")) for typed in settings.bots]
    if settings.sandbox:
        bots = [sandboxed(bot, settings.limits) for bot in bots]
    bots = new_and_old(bots[0], bots[1], settings.params)
    plan = new_plan(bots, settings.model_copy(update={"matches": 2}))
    if settings.matches < plan.size:
        raise InputError(f"--matches must allow a pair of each game. Give {plan.size} or more.")
    plan.stages.clear()
    goal = DuelOptions.model_validate({"test": asdict(hypotheses), "matches": settings.matches})
    plan.league.options = plan.league.options.model_copy(update={"duel": goal})
    plan.stages.append(_next_stage(plan, SequentialTest(hypotheses), settings.matches))
    return plan, bots


def _next_stage(plan: Plan, test: SequentialTest, cap: int) -> Stage:
    """It depends on the results alone, never on timing. At the cap it is empty."""
    round_size = schedule.next_stage(plan, (0, 1), range(1)).size
    room = (cap - plan.size) // round_size
    rounds = min(math.ceil(2 * test.wanted() / round_size), room)
    first = schedule.last_round(plan) + 1
    return schedule.next_stage(plan, (0, 1), range(first, first + rounds))


class Duel:
    """A stored duel, and how far its test has come."""

    def __init__(self, db: Database, plan: Plan) -> None:
        self._db, self.plan = db, plan
        assert plan.league.options.duel
        self.cap = plan.league.options.duel.matches
        self.test = SequentialTest(Hypotheses(**plan.league.options.duel.test))

    def next_stage(self, busy: Counter[int]) -> Stage | None:
        """Count the pairs whose turn has come. With all counted and no verdict, ask for more."""
        if busy:
            return None
        self.count_pairs()
        if self.test.verdict is not Verdict.UNDECIDED or 2 * self.test.pairs < self.plan.size:
            return None
        stage = _next_stage(self.plan, self.test, self.cap)
        return stage if stage.size else None

    def count_pairs(self) -> None:
        """Give the test the stored pairs, up to the first that is incomplete."""
        outcomes = self._uncounted()
        self.test.add(outcomes[np.logical_and.accumulate(outcomes >= 0)])

    def preview(self) -> NDArray[np.float64]:
        """The complete pairs by outcome, even those that are ahead of their turn to count."""
        outcomes = self._uncounted()
        return self.test.counts + np.bincount(outcomes[outcomes >= 0], minlength=5)

    def _uncounted(self) -> NDArray[np.int64]:
        """The outcome of each scheduled pair after those that count; negative if incomplete."""
        first = 2 * self.test.pairs + 1
        halves = np.full(self.plan.size - first + 1, -3, dtype=np.int64)
        query = sa.select(MATCH.c.number, MATCH.c.winner).where(
            MATCH.c.league_id == self.plan.league.id, MATCH.c.number.between(first, self.plan.size)
        )
        with self._db.reading() as session:
            for number, winner in session.connection().execute(query):
                halves[number - first] = half_points(number, winner)
        return halves[::2] + halves[1::2]


def seat_of_new(number: int) -> int:
    """Where NEW sits in this match."""
    return 1 - number % 2


def half_points(number: int, winner: int | None) -> int:
    """What NEW took from this match: 2 for a win, and 1 for a draw."""
    return 1 if winner is None else 2 * (winner == seat_of_new(number))
