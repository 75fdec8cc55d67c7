"""The ladder: who is on it, and which of them should meet next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard_server.bots.bot import Bot
from upcard_server.competition.anchor import sync_anchor
from upcard_server.competition.entry_names import sync_names
from upcard_server.competition.last_ratings import LastRatings
from upcard_server.competition.meetings import Meetings
from upcard_server.competition.state import new_entries, new_stage
from upcard_server.league.schedule import last_round, pairings
from upcard_server.ratings.results import Ints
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
_UNPLACED, _CUT_OFF, _SHORT, _CONTENT = range(4)
"""Why a bot needs a stage. Lower is more urgent."""


class Ranked(NamedTuple):
    """An entry, with its mean Elo over the games."""

    entry: Entry
    elo: float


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
        self._random = np.random.default_rng(league_id)
        self._anchor = self.plan.league.options.anchor
        self.placing_only = False
        """Whether to stop once each bot has its first opponents, and the field is linked."""
        self._last_ratings = LastRatings(db, self.plan)
        self._fields = {game: Meetings() for game in self.plan.league.games}
        self._counted = self._scheduled = self._last_round = 0
        """The stages that the fields know of, their matches, and their highest round."""
        self._count_entries()

    def sync(self, field: Mapping[int, Bot]) -> None:
        """Make these bots, by the ids of their submissions, the entries that are not excluded."""
        plan, wanted = self.plan, dict(field)
        with self._db.reading() as session:
            # The host may have disqualified somebody from another process.
            excluded = leagues.excluded_positions(session, plan.league.id)
        out = {e.position for e in plan.entries if not wanted.pop(e.submission_id or 0, None)}
        self._count_stages()
        self._last_ratings.keep(out - excluded, self._scheduled)
        for positions, flag in (out - excluded, True), (excluded - out, False):
            leagues.set_excluded(self._db, plan.league.id, positions, flag)
        changed = [entry for entry in plan.entries if entry.excluded != (entry.position in out)]
        for entry in changed:
            entry.excluded = not entry.excluded
        added = new_entries(plan.league, wanted, len(plan.entries))
        if (added and leagues.extend_league(self._db, plan, added)) or changed:
            self._count_entries()
        if added:
            # The host may have renamed one of them since the field was loaded.
            with self._db.writing() as session:
                sync_names(session)
        self._anchor = sync_anchor(self._db, plan.league.id)

    def next_stage(self, busy: Counter[int]) -> Stage | None:
        """The bot that needs it most against the one that it has met least, on decks of their own.

        Newcomers go first, then those cut off from the rest, then the least played.
        """
        self._count_stages()
        sittings = np.zeros(len(self.plan.entries), int)
        sittings[list(busy)] = list(busy.values())
        needs = []
        for game, field in self._fields.items():
            need = self._needs(field, sittings)
            wanting = np.flatnonzero(need < _CONTENT)
            if len(wanting):
                bot = int(_least(wanting, need, sittings > 0, field.matches)[0])
                needs.append((need[bot], busy[bot] > 0, int(field.matches[bot]), bot, game))
        if not needs or self.plan.league.finished_at:
            return None
        why, _, matches, bot, game = min(needs)
        opponent = self._opponent(self._fields[game], bot, sittings)
        rounds = min(self._rounds, self._pairs - matches // 2) if why == _SHORT else self._rounds
        # No deck is dealt in two stages, so what an entrant has read is of no use later.
        first = self._last_round + 1
        # The plan's size is a sum over all its stages, which may be hundreds of thousands.
        empty = replace(self.plan, stages=[])
        stage = new_stage(empty, [bot, opponent], range(first, first + rounds), focus=bot)
        stage.first_number += self._scheduled
        return stage

    def is_placing(self) -> bool:
        """Whether some bot still lacks its first opponents, or is cut off from the rest."""
        self._count_stages()
        idle = np.zeros(len(self.plan.entries), int)
        return any((self._needs(field, idle) < _SHORT).any() for field in self._fields.values())

    def best(self) -> list[Ranked]:
        """The field, by mean Elo. Where a bot has no rating, it gets the lowest."""
        self._last_ratings.finish()
        fitted = standings(self._db, self.plan)
        field = [bot for bot in range(len(fitted.names)) if bot not in fitted.excluded]
        mean = mean_elos(fitted.by_game().values(), field)
        field.sort(key=lambda bot: (-mean[bot], fitted.names[bot]))
        return [Ranked(self.plan.entries[bot], mean[bot]) for bot in field]

    def _needs(self, field: Meetings, sittings: Ints) -> Ints:
        need = np.full(len(sittings), _CUT_OFF if field.groups > 1 else _CONTENT)
        if field.groups == 1 and field.size > 1 and not self.placing_only:
            short = self._pairs - field.matches // 2 >= (self._rounds + 1) // 2
            need[short & (sittings < _MOST_SITTINGS)] = _SHORT
        need[field.opponents < min(self._first_opponents, field.size - 1)] = _UNPLACED
        need[~field.present] = _CONTENT
        return need

    def _opponent(self, field: Meetings, bot: int, sittings: Ints) -> int:
        met, against = np.zeros(len(sittings), int), field.against(bot)
        met[list(against)] = list(against.values())
        # Every rating moves with the anchor's luck, so each version meets it once.
        later = np.ones(len(sittings), bool)
        if self._anchor and self._anchor.position < len(later):
            later[self._anchor.position] = self._anchor.position in against
        others = np.flatnonzero(field.present)
        linked = field.group == field.group[bot]
        best = _least(others[others != bot], linked, met, later, sittings, field.matches)
        return int(self._random.choice(best))

    def _count_entries(self) -> None:
        for game, field in self._fields.items():
            field.count_among([not e.excluded and game in e.games for e in self.plan.entries])

    def _count_stages(self) -> None:
        new = replace(self.plan, stages=self.plan.stages[self._counted :])
        for stage in new.stages:
            for game, bots in pairings(new.league.games, new.entries, stage):
                self._fields[game].add(*bots, 2 * stage.rounds)
        self._counted += len(new.stages)
        self._scheduled += new.size
        self._last_round = max(self._last_round, last_round(new))


def _least(bots: Ints, *keys: Ints | NDArray[np.bool_]) -> Ints:
    """Those of these bots that come first by the keys, which are by position."""
    for key in keys:
        values = key[bots]
        bots = bots[values == values.min()]
    return bots
