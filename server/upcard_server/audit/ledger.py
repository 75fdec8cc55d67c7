"""The schedule laid out by match number, against which matches are ticked off in any order."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from upcard_server.audit.claims import Damaged, MatchClaim
from upcard_server.league import schedule
from upcard_server.limits import MAX_LEAGUE_MATCHES, MAX_RATED
from upcard_server.ratings.fit import EXACT_UP_TO
from upcard_server.ratings.results import Results
from upcard_server.records import Reason
from upcard_server.results.rows import Standing
from upcard_server.results.standings import Standings, fixed_among, rate
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Stage

# Past these two, a match's mark is _LOST plus the half-points of seat 0.
_ABSENT, _UNRATED, _LOST = 0, 1, 2


class Ledger:
    """Keeps 14 bytes a match. Raises `Damaged` if the plan contradicts itself."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._names, self._games = plan, plan.names, plan.league.games
        self._round, self._game = array("i"), array("B")
        self._seats = array("i"), array("i")
        self._forfeits: Counter[tuple[str, str]] = Counter()
        self._started: set[tuple[str, str]] = set()
        self._failed: set[tuple[str, str]] = set()
        if plan.size > MAX_LEAGUE_MATCHES:
            raise Damaged(f"it has over {MAX_LEAGUE_MATCHES:,} matches")
        self._excluded = {entry.name for entry in plan.entries if entry.excluded}
        if sum(not entry.excluded for entry in plan.entries) > MAX_RATED:
            raise Damaged(f"it may have at most {MAX_RATED:,} entries that are not excluded")
        if len(set(self._games)) < len(self._games):
            raise Damaged("a game is listed twice")
        if len(set(self._names)) < len(self._names):
            raise Damaged("two entries have the same name")
        self._anchor = plan.league.options.anchor
        if self._anchor and self._anchor.position >= len(plan.entries):
            raise Damaged("its anchor is not in the league")
        for index, stage in enumerate(plan.stages, 1):
            self._lay_out(stage, f"stage {index}")
        self._marks = bytearray(len(self._round))

    def _lay_out(self, stage: Stage, name: str) -> None:
        plan, before = self._plan, len(self._round)
        if stage.first_number != before + 1:
            raise Damaged(f"{name} starts at match {stage.first_number}, not at {before + 1}")
        if len(set(stage.bots)) < len(stage.bots):
            raise Damaged(f"{name} lists a bot twice")
        if any(bot >= len(plan.entries) for bot in stage.bots):
            raise Damaged(f"{name} has a bot that is not in the league")
        wrong_size = Damaged(f"{name} does not come to the {stage.size:,} matches that it states")
        pairings = self._count_pairings(stage)
        if pairings > stage.size:
            raise wrong_size
        matches = schedule.scheduled(replace(plan, stages=[stage])) if pairings else ()
        for _, round_, (game, bots) in islice(matches, stage.size + 1):
            self._round.append(round_)
            self._game.append(self._games.index(game))
            self._seats[0].append(bots[0])
            self._seats[1].append(bots[1])
        if len(self._round) - before != stage.size:
            raise wrong_size

    def _count_pairings(self, stage: Stage) -> int:
        """Worked out beforehand, since a short list of bots can stand for millions of them."""
        total, games = 0, {bot: self._plan.entries[bot].games for bot in stage.bots}
        for game in self._games:
            bots = [bot for bot in stage.bots if game in games[bot]]
            if stage.focus is None:
                total += len(bots) * (len(bots) - 1) // 2
            elif stage.focus in bots:
                total += len(bots) - 1
        return total

    def left_out(self) -> list[str]:
        """The entries that are in no stage, though they count and have somebody to play."""
        staged = {bot for stage in self._plan.stages for bot in stage.bots}
        field = [entry for entry in self._plan.entries if not entry.excluded]
        players = Counter(game for entry in field for game in set(entry.games))
        return [
            entry.name
            for entry in field
            if entry.position not in staged and any(players[game] > 1 for game in entry.games)
        ]

    def bots(self, number: int) -> tuple[int, int] | None:
        """Who is to sit in this match, if the schedule has it."""
        if not 1 <= number <= len(self._marks):
            return None
        return self._seats[0][number - 1], self._seats[1][number - 1]

    def tick(self, number: int, match: MatchClaim | None) -> str | None:
        """Enter a match, None if it is damaged, or say why it does not belong."""
        at = number - 1
        if not 0 <= at < len(self._marks):
            return "it is not in the schedule"
        if self._marks[at] != _ABSENT:
            return "it is there twice"
        self._marks[at] = _UNRATED
        if match is None:
            return None
        bots = [self._names[seat[at]] for seat in self._seats]
        due = self._games[self._game[at]], self._round[at], *bots
        claimed = match.game, match.round, *match.bots
        if claimed != due:
            words = "{}, round {}, {} vs {}".format
            return f"it should be {words(*due)}, but is {words(*claimed)}"
        if not self._excluded.isdisjoint(bots):
            return None
        half_points = {bots[0]: 2, None: 1, bots[1]: 0}
        if match.winner in half_points:
            self._marks[at] = _LOST + half_points[match.winner]
        if match.forfeit:
            self._forfeits[match.game, match.forfeit.bot] += 1
        self._note_starts(match)
        return None

    def _note_starts(self, match: MatchClaim) -> None:
        """If neither bot starts, seat 0 forfeits. So a forfeit of seat 1 shows that seat 0 did."""
        started, forfeit = set(match.bots), match.forfeit
        if forfeit and forfeit.reason is Reason.NO_START:
            self._failed.add((match.game, forfeit.bot))
        if forfeit and not match.moves:
            if forfeit.reason is Reason.NO_START:
                started.discard(forfeit.bot)
            if forfeit.bot == match.bots[0]:
                started.discard(match.bots[1])
        self._started.update((match.game, bot) for bot in started)

    def missing(self) -> tuple[int, Iterator[int]]:
        """How many matches have not been ticked off, and their numbers."""
        numbers = (number for number, mark in enumerate(self._marks, 1) if mark == _ABSENT)
        return self._marks.count(_ABSENT), numbers

    def standings(self, exact_up_to: int = EXACT_UP_TO) -> Iterator[Standing]:
        """The rows of the standings, fitted anew to the results that were ticked off."""
        marks, games = np.frombuffer(self._marks, np.uint8), np.asarray(self._game)
        for index, game in enumerate(self._games):
            chosen = (games == index) & (marks >= _LOST)
            if not chosen.any():
                continue
            seats = [np.asarray(seat)[chosen] for seat in self._seats]
            # The excluded may be far more than those who are rated.
            bots = np.union1d(*seats)
            first, second = (np.searchsorted(bots, seat).astype(np.int32) for seat in seats)
            clusters = np.asarray(self._round)[chosen].astype(np.int64)
            if self._plan.league.options.decks == "fresh":
                clusters = np.flatnonzero(chosen) // 2 + 1
            results = Results(len(bots), first, second, (marks[chosen] - _LOST) / 2, clusters)
            names = [self._names[bot] for bot in bots]
            never = self._failed - self._started if self._plan.league.options.skip_unstarted else ()
            unstarted = [n for n, name in enumerate(names) if (game, name) in never]
            anchor = fixed_among(bots.tolist(), self._anchor)
            ratings = rate(
                game, names, results, anchor=anchor, unstarted=unstarted, exact_up_to=exact_up_to
            )
            for rating in ratings:
                rating.forfeits = self._forfeits[game, names[rating.bot]]
            yield from Standings(names, ratings, [], len(clusters)).rows()
