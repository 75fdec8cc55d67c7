"""How much longer a league must play for its intervals to be as narrow as was asked.

Only the plan and the results decide, so the stages are the same however the matches were run.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from upcard_server.errors import InputError
from upcard_server.league import schedule
from upcard_server.league.gauntlet import stages_for
from upcard_server.limits import MAX_LEAGUE_MATCHES
from upcard_server.ratings.fit import PROVISIONAL_UNDER
from upcard_server.results.standings import Standings, standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Rating, Stage

# Each stage starts every bot again, so it should be worth that. But an early width is a rough
# guide, so it should not be trusted far.
_LEAST_GROWTH, _MOST_GROWTH = 1.2, 4.0


@dataclass(frozen=True)
class Precision:
    """Every interval within ± `elo`, in at most `max_matches` for each pairing and game."""

    elo: float
    max_matches: int

    @classmethod
    def of(cls, plan: Plan) -> Precision | None:
        """What the league was asked for, if anything."""
        options = plan.league.options
        if options.precision is None:
            return None
        return cls(options.precision, options.max_matches or 0)

    def reached(self, fitted: Standings) -> bool:
        """Whether every interval is narrow enough, and none is provisional."""
        return all(margin(r) <= self.elo and not r.provisional for r in _measured(fitted))

    def rounds_wanted(self, played: int, widest_margin: float) -> int:
        """How many rounds to have in all. A margin shrinks with the root of the rounds."""
        growth = min(max((widest_margin / self.elo) ** 2, _LEAST_GROWTH), _MOST_GROWTH)
        return min(max(math.ceil(played * growth), PROVISIONAL_UNDER), self.max_matches // 2)

    def stages_after(self, plan: Plan, fitted: Standings) -> list[Stage]:
        """New rounds to follow a plan that is played out. There are none at the goal or a limit."""
        if self.reached(fitted):
            return []
        played = schedule.last_round(plan)
        one_round = sum(stage.size for stage in stages_for(plan, range(1)))
        room = (MAX_LEAGUE_MATCHES - plan.size) // one_round
        last = min(self.rounds_wanted(played, margin(widest(fitted))), played + room)
        rounds = range(played + 1, last + 1)
        return stages_for(plan, rounds) if rounds else []


@dataclass(frozen=True)
class ToPrecision:
    """Grows a stored league until it meets its goal. `on_stage` gets each stage, and why."""

    db: Database
    plan: Plan
    goal: Precision
    on_stage: Callable[[Precision, Stage, Standings], None]

    def next_stage(self, busy: Counter[int]) -> list[Stage]:
        """The next rounds, once all that is scheduled has been played."""
        if busy:
            return []
        fitted = standings(self.db, self.plan)
        if fitted.played != self.plan.size:
            name = self.plan.league.name
            raise InputError(f"another command is carrying {name} on. Let it finish.")
        stages = self.goal.stages_after(self.plan, fitted)
        if stages:
            self.on_stage(self.goal, stages[0], fitted)
        return stages


def margin(rating: Rating) -> float:
    """Half the width of its interval."""
    return (rating.high - rating.low) / 2


def is_measurable(fitted: Standings) -> bool:
    """Whether any two bots that start have met."""
    return bool(_measured(fitted))


def widest(fitted: Standings) -> Rating:
    """The least certain rating."""
    return max(_measured(fitted), key=margin)


def one_sided(fitted: Standings) -> list[Rating]:
    """The ratings of bots that won every match, or lost every one."""
    return [r for r, record in _records(fitted) if sum(record) in (record[0], record[2])]


def _measured(fitted: Standings) -> list[Rating]:
    """More matches cannot narrow the rest: they, or all their opponents, never started."""
    return [rating for rating, _ in _records(fitted)]


def _records(fitted: Standings) -> Iterator[tuple[Rating, list[int]]]:
    """Each rating that rests on any match, with its wins, draws and losses in those."""
    started = {(rating.game, rating.bot) for rating in fitted.ratings if rating.started}
    for rating in fitted.ratings:
        rows = [row[1:] for row in rating.against if (rating.game, row[0]) in started]
        if rows and rating.started:
            yield rating, [sum(column) for column in zip(*rows, strict=True)]
