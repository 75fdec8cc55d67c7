"""The ladder: who is on it, and which of them should meet next."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from upcard_server.bots.bot import Bot
from upcard_server.competition.entrants import owner_of
from upcard_server.competition.estimate import Estimate
from upcard_server.competition.state import new_entries
from upcard_server.league.schedule import last_round, pairings
from upcard_server.results.standings import standings
from upcard_server.store import leagues
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Entry, Stage
from upcard_server.store.rated import tallies

FIRST_OPPONENTS = 3
"""How many place a version."""
_ROUNDS = 5, 10
"""The range of a stage's rounds: fewer are not worth starting the bots for."""
_WANTED_OPPONENTS = 20
_BUSY_WORTH = 0.02
_FULL_WORTH = 0.1
"""What an opponent counts for if it is busy, or has had its matches."""
_REFIT_SECONDS = 2.0
_REST = 20
"""After a slow fit, the next waits this many times as long."""
_BOTS_PER_STAGE = 20
"""There is also a new fit after one stage for every so many bots."""


class Ladder:
    """For one thread. A version seeks `matches` matches of each game against the present field.

    It gets more only where another bot needs it as an opponent, or to keep the field linked.
    """

    def __init__(self, db: Database, league_id: int, matches: int) -> None:
        self._db, self._id, self._matches = db, league_id, max(matches // 2, 1) * 2
        pairs = self._matches // 2
        self._first_opponents = min(FIRST_OPPONENTS, pairs)
        rounds = min(max(pairs // _WANTED_OPPONENTS, _ROUNDS[0]), _ROUNDS[1])
        self._rounds = min(rounds, pairs // self._first_opponents)
        self._refit_at, self._stages_left, self._played = 0.0, 0, 0
        self._load()

    def _load(self) -> None:
        with self._db.reading() as session:
            self._plan = plan = leagues.read_plan(session, self._id)
        self._size, self._last_round = plan.size, last_round(plan)
        self._scheduled: dict[str, Counter[tuple[int, int]]] = {
            game: Counter() for game in plan.league.games
        }
        for stage in plan.stages:
            for game, bots in pairings(plan.league.games, plan.entries, stage):
                self._scheduled[game][bots] += 2 * stage.rounds
        self._estimates: dict[str, Estimate] | None = None
        self._in_doubt = False

    @contextmanager
    def _changing(self) -> Iterator[Plan]:
        # A write that fails may still have been committed, so the next call reads all anew.
        plan, self._in_doubt = self.plan, True
        yield plan
        self._in_doubt = False

    @property
    def plan(self) -> Plan:
        """The league as it is now. Its lists grow in place."""
        if self._in_doubt:
            self._load()
        return self._plan

    def sync(self, field: Sequence[Bot]) -> None:
        """Make these bots the entries that are not excluded."""
        with self._db.reading() as session:
            # The host may have disqualified somebody from another process.
            excluded = leagues.excluded_positions(session, self._id)
        with self._changing() as plan:
            wanted = {(bot.name, bot.version): bot for bot in field}
            out = {e.position for e in plan.entries if not wanted.pop((e.name, e.version), None)}
            for positions, flag in (out - excluded, True), (excluded - out, False):
                leagues.set_excluded(self._db, self._id, positions, flag)
            for entry in plan.entries:
                if entry.excluded != (entry.position in out):
                    entry.excluded, self._estimates = not entry.excluded, None
            added = new_entries(plan.league, wanted.values(), len(plan.entries))
            if added and self._store(added):
                plan.entries.extend(added)
                self._estimates = None

    def _store(self, rows: Sequence[Entry | Stage]) -> bool:
        finished = leagues.extend_unfinished(self._db, self._id, rows)
        self._plan.league.finished_at = finished
        return finished is None

    def schedule(self, busy: Collection[int] = ()) -> Stage | None:
        """Store the next stage, or give None if nothing is worth playing at present.

        Those who are `busy` go last, and wait once they have a few opponents' matches ahead.
        """
        if self.plan.league.finished_at:
            return None
        estimates, busy_bots = self._current(), list(busy)
        choice = self._choose(estimates, busy_bots)
        if choice is None:
            return None
        estimate, focus, count, rounds = choice
        with self._changing() as plan:
            bots = [int(estimate.bots[focus])]
            for _ in range(count):
                bots.append(self._opponent(estimate, focus, rounds, busy_bots, bots))
                for game, other in estimates.items():
                    if bots[0] in other.index and bots[-1] in other.index:
                        other.add(other.index[bots[0]], other.index[bots[-1]], 2 * rounds)
                        self._scheduled[game][bots[0], bots[-1]] += 2 * rounds
            stage = Stage(
                league_id=self._id,
                first_number=self._size + 1,
                size=0,
                # No deck is dealt in two stages, so what an entrant has read is of no use later.
                first_round=self._last_round + 1,
                rounds=rounds,
                bots=bots,
                focus=bots[0],
            )
            stage.size = 2 * rounds * len(pairings(plan.league.games, plan.entries, stage))
            if not self._store([stage]):
                return None
            plan.stages.append(stage)
            self._size += stage.size
            self._last_round += rounds
            self._stages_left -= 1
        return stage

    def _lacking(self, estimate: Estimate) -> np.ndarray:
        """How many of its first opponents each bot has yet to get."""
        wanted = min(self._first_opponents, len(estimate.bots) - 1)
        return np.asarray(np.maximum(wanted - estimate.opponents, 0))

    def _choose(
        self, estimates: dict[str, Estimate], busy: list[int]
    ) -> tuple[Estimate, int, int, int] | None:
        """The game and the focus that need it most, with how many opponents and rounds."""
        needs = []
        for estimate in estimates.values():
            is_busy, lacking = np.isin(estimate.bots, busy), self._lacking(estimate)
            room = (self._matches - estimate.matches) // 2
            ahead = estimate.matches - estimate.stored
            waits = is_busy & (ahead >= 2 * self._rounds * FIRST_OPPONENTS)
            short = np.flatnonzero((room >= (self._rounds + 1) // 2) & ~waits)
            for tier, bots in enumerate((np.flatnonzero(lacking), estimate.cut_off(), short)):
                if len(bots):
                    bot = int(bots[np.lexsort((estimate.matches[bots], is_busy[bots]))[0]])
                    count = int(lacking[bot]) if tier == 0 else 1
                    rounds = min(self._rounds, int(room[bot])) if tier == 2 else self._rounds
                    urgency = tier, is_busy[bot], estimate.matches[bot]
                    needs.append((urgency, (estimate, bot, count, rounds)))
                    break
        return min(needs, key=lambda need: need[0])[1] if needs else None

    def _opponent(
        self, estimate: Estimate, focus: int, rounds: int, busy: list[int], taken: list[int]
    ) -> int:
        worth = estimate.gains(focus, 2 * rounds).clip(1e-12)
        worth[np.isin(estimate.bots, busy)] *= _BUSY_WORTH
        worth[estimate.matches + 2 * rounds > self._matches] *= _FULL_WORTH
        # Card bots are not quite transitive, so a new opponent says more than the model thinks.
        worth /= 1 + estimate.between[focus] / rounds
        if self._lacking(estimate)[focus]:
            worth[estimate.between[focus] > 0] = 0
            for position in taken[1:]:
                # A version may be nothing like the last, so its first opponents lie well apart.
                apart = estimate.strength - estimate.strength[estimate.index[position]]
                worth *= 0.2 + np.minimum(np.abs(apart), 1)
        elif focus in estimate.cut_off():
            worth[estimate.group == estimate.group[focus]] = 0
        worth[focus] = 0
        return int(estimate.bots[worth.argmax()])

    @property
    def placed(self) -> bool:
        """Whether, in each game, every bot has its first opponents and the field is linked."""
        return self.plan.league.finished_at is not None or not any(
            self._lacking(estimate).any() or len(estimate.cut_off())
            for estimate in self._current().values()
        )

    def _current(self) -> dict[str, Estimate]:
        """An estimate for each game that two bots play, fitted anew if that is due."""
        start = time.monotonic()
        if self._estimates is not None and self._stages_left > 0 and start < self._refit_at:
            return self._estimates
        entries = self._plan.entries
        field = [entry for entry in entries if not entry.excluded]
        with self._db.reading() as session:
            played = leagues.played(session, self._id)
            if self._estimates is None or played != self._played:
                versions: dict[str, list[int]] = {}
                for entry in entries:
                    versions.setdefault(owner_of(entry.name), []).append(entry.position)
                earlier = {entry.position: versions[owner_of(entry.name)] for entry in field}
                self._estimates = {
                    game: Estimate(bots, scheduled, tallies(session, self._id, game), earlier)
                    for game, scheduled in self._scheduled.items()
                    if len(bots := [e.position for e in field if game in e.games]) > 1
                }
        end = time.monotonic()
        self._refit_at = end + max(_REFIT_SECONDS, _REST * (end - start))
        self._played, self._stages_left = played, max(len(field) // _BOTS_PER_STAGE, 1)
        return self._estimates

    def best(self, n: int) -> list[str]:
        """The names with the highest mean Elo. Where a bot has no rating, it gets the lowest."""
        table = standings(self._db, self.plan)
        total = {bot: 0.0 for bot in range(len(table.names)) if bot not in table.excluded}
        for ratings in table.by_game().values():
            elo = {rating.bot: rating.elo for rating in ratings}
            lowest = min(elo.values())
            for bot in total:
                total[bot] += elo.get(bot, lowest)
        order = sorted(total, key=lambda bot: (-round(total[bot], 5), table.names[bot]))
        return [table.names[bot] for bot in order[:n]]
