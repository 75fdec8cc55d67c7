"""The ladder: who is on it, and which of them should meet next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from upcard_server.bots.bot import Bot
from upcard_server.competition.anchor import sync_anchor
from upcard_server.competition.entry_names import sync_names
from upcard_server.competition.state import new_entries, new_stage
from upcard_server.league.schedule import last_round, pairings
from upcard_server.results.ranks import mean_elos
from upcard_server.results.standings import standings
from upcard_server.store import leagues
from upcard_server.store.database import Database
from upcard_server.store.models import Entry, Stage

FIRST_OPPONENTS = 3
"""How many place a version."""
_ROUNDS = 5, 10
"""The range of a stage's rounds: fewer are not worth starting the bots for."""
_WANTED_OPPONENTS = 20
_MOST_SITTINGS = 2 * FIRST_OPPONENTS
"""A bot with this many under way waits, so that a slow one cannot take every core."""


class Ranked(NamedTuple):
    """An entry, with its mean Elo over the games."""

    entry: Entry
    elo: float


class _Field:
    """The scheduled matches, at one game, among the entries that are not excluded."""

    def __init__(self, bots: list[int]) -> None:
        self.met: dict[int, Counter[int]] = {bot: Counter() for bot in bots}
        self.matches: Counter[int] = Counter()
        self.linked = {bot: {bot} for bot in bots}
        """For each bot, all that matches connect it with."""

    def add(self, first: int, second: int, matches: int) -> None:
        if first in self.met and second in self.met:
            for bot, other in (first, second), (second, first):
                self.met[bot][other] += matches
                self.matches[bot] += matches
            small, large = sorted((self.linked[first], self.linked[second]), key=len)
            if small is not large:
                large |= small
                self.linked |= dict.fromkeys(small, large)


class Ladder:
    """For one thread. A version seeks `matches` matches of each game against the present field.

    It gets more only where another bot needs it as an opponent, or to keep the field linked.
    """

    def __init__(self, db: Database, league_id: int, matches: int) -> None:
        self._db, self.plan = db, leagues.plan_by_id(db, league_id)
        self._pairs = max(matches // 2, 1)
        self._first_opponents = min(FIRST_OPPONENTS, self._pairs)
        rounds = min(max(self._pairs // _WANTED_OPPONENTS, _ROUNDS[0]), _ROUNDS[1])
        self._rounds = min(rounds, self._pairs // self._first_opponents)
        self._random = Random(league_id)
        self._anchor = self.plan.league.options.anchor
        self.placing_only = False
        """Whether to stop once each bot has its first opponents, and the field is linked."""
        self._counted = 0
        """The stages that the fields know of."""
        self._start_counting()

    def sync(self, field: Mapping[int, Bot]) -> None:
        """Make these bots, by the ids of their submissions, the entries that are not excluded."""
        plan, wanted = self.plan, dict(field)
        with self._db.reading() as session:
            # The host may have disqualified somebody from another process.
            excluded = leagues.excluded_positions(session, plan.league.id)
        out = {e.position for e in plan.entries if not wanted.pop(e.submission_id or 0, None)}
        if out - excluded:
            self._keep_last_ratings(out - excluded)
        for positions, flag in (out - excluded, True), (excluded - out, False):
            leagues.set_excluded(self._db, plan.league.id, positions, flag)
        changed = [entry for entry in plan.entries if entry.excluded != (entry.position in out)]
        for entry in changed:
            entry.excluded = not entry.excluded
        added = new_entries(plan.league, wanted, len(plan.entries))
        if (added and leagues.extend_league(self._db, plan, added)) or changed:
            self._start_counting()
        if added:
            # The host may have renamed one of them since the field was loaded.
            with self._db.writing() as session:
                sync_names(session)
        self._anchor = sync_anchor(self._db, plan.league.id)

    def next_stage(self, busy: Counter[int]) -> Stage | None:
        """The bot that needs it most against the one that it has met least, on decks of their own.

        Newcomers go first, then those cut off from the rest, then the least played.
        """
        plan = self.plan
        for stage in plan.stages[self._counted :]:
            for game, bots in pairings(plan.league.games, plan.entries, stage):
                self._fields[game].add(*bots, 2 * stage.rounds)
        self._counted = len(plan.stages)
        needs = [
            (need, busy[bot] > 0, field.matches[bot], bot, game)
            for game, field in self._fields.items()
            for bot in field.met
            if (need := self._need(field, bot, busy)) is not None
        ]
        if not needs or plan.league.finished_at:
            return None
        need, _, matches, bot, game = min(needs)
        field, anchor = self._fields[game], self._anchor and self._anchor.position
        opponent = min(
            (other for other in field.met if other != bot),
            key=lambda other: (
                other in field.linked[bot],
                field.met[bot][other],
                # Every rating moves with the anchor's luck, so each version meets it once.
                other != anchor or field.met[bot][other] > 0,
                busy[other],
                field.matches[other],
                self._random.random(),
            ),
        )
        rounds = min(self._rounds, self._pairs - matches // 2) if need == 2 else self._rounds
        # No deck is dealt in two stages, so what an entrant has read is of no use later.
        first = last_round(plan) + 1
        return new_stage(plan, [bot, opponent], range(first, first + rounds), focus=bot)

    def best(self) -> list[Ranked]:
        """The field, by mean Elo. Where a bot has no rating, it gets the lowest."""
        fitted = standings(self._db, self.plan)
        field = [bot for bot in range(len(fitted.names)) if bot not in fitted.excluded]
        mean = mean_elos(fitted.by_game().values(), field)
        field.sort(key=lambda bot: (-mean[bot], fitted.names[bot]))
        return [Ranked(self.plan.entries[bot], mean[bot]) for bot in field]

    def _keep_last_ratings(self, leaving: set[int]) -> None:
        ratings = standings(self._db, self.plan).ratings
        own = {bot: [rating for rating in ratings if rating.bot == bot] for bot in leaving}
        leagues.keep_last_ratings(self._db, self.plan.league.id, own)

    def _need(self, field: _Field, bot: int, busy: Counter[int]) -> int | None:
        """Lower is more urgent."""
        if len(field.met[bot]) < min(self._first_opponents, len(field.met) - 1):
            return 0
        if len(field.linked[bot]) < len(field.met):
            return 1
        short = self._pairs - field.matches[bot] // 2 >= (self._rounds + 1) // 2
        wants = short and len(field.met) > 1 and busy[bot] < _MOST_SITTINGS
        return 2 if wants and not self.placing_only else None

    def _start_counting(self) -> None:
        present = [entry for entry in self.plan.entries if not entry.excluded]
        self._fields = {
            game: _Field([entry.position for entry in present if game in entry.games])
            for game in self.plan.league.games
        }
        self._counted = 0
