"""The first three places of a final that has ended, and how sure their order is."""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import NormalDist
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from upcard_server.competition.leaderboard import Leaderboard, Row
from upcard_server.ratings.fit import Fit, fit
from upcard_server.ratings.results import Results
from upcard_server.store import rated
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id

PLACES = 3


class Lead(NamedTuple):
    """One place against the next. Each is one row, or several that tie."""

    ahead: Sequence[Row]
    behind: Sequence[Row]
    chance: float | None
    """That the first of `ahead` is really the stronger, by mean Elo. None if nothing shows it."""


class Podium(NamedTuple):
    """Only finalists stand on it."""

    steps: list[list[Row]]
    """Best first, each with all who share its place."""
    leads: list[Lead]
    """Of each step over the next finalist, on the podium or not."""
    game_winners: dict[str, list[Row]]


_lock = threading.Lock()
_kept: WeakKeyDictionary[Database, tuple[Leaderboard, Podium]] = WeakKeyDictionary()


def podium(db: Database, final_id: int, board: Leaderboard) -> Podium:
    """For the leaderboard of a finished competition. Its readers share one fit."""
    with _lock:
        if db not in _kept or _kept[db][0] is not board:
            _kept[db] = board, _podium(db, final_id, board)
        return _kept[db][1]


def _podium(db: Database, final_id: int, board: Leaderboard) -> Podium:
    finalists = [row for row in board.rows if row.stage == "final" and row.place]
    finalists.sort(key=lambda row: row.place or 0)
    places = [list(equal) for _, equal in groupby(finalists, lambda row: row.place)]
    steps = [equal for equal in places if (equal[0].place or 0) <= PLACES]
    pairs = list(pairwise(places))[: len(steps)]
    fits = _fits(db, final_id, board) if pairs else []
    leads = [Lead(ahead, behind, _chance(ahead[0], behind[0], fits)) for ahead, behind in pairs]
    winners = {
        game: [row for row in finalists if row.game_places.get(game) == 1] for game in board.games
    }
    return Podium(steps, leads, {game: rows for game, rows in winners.items() if rows})


class _GameFit(NamedTuple):
    fit: Fit
    players: dict[int | None, int]
    """By entry's position."""

    def player(self, row: Row) -> int:
        """A bot that skips the game gets its lowest rating."""
        return self.players.get(row.position, int(self.fit.elo.argmin()))


def _fits(db: Database, final_id: int, board: Leaderboard) -> list[_GameFit]:
    """Stored ratings compare only neighbours in one game, between whom may stand a house bot."""
    league, fits = plan_by_id(db, final_id).league, []
    excluded = list(board.standings["final"].excluded)
    for game in board.games:
        with db.reading() as session:
            rows = rated.results(session, league, game)
        rows = rows[~np.isin(rows[:, :2], excluded).any(axis=1)]
        if len(rows):
            bots = np.unique(rows[:, :2])
            first, second = np.searchsorted(bots, rows[:, :2]).T
            results = Results(len(bots), first, second, rows[:, 2] / 2, rows[:, 3])
            fits.append(_GameFit(fit(results), {int(bot): n for n, bot in enumerate(bots)}))
    return fits


def _chance(ahead: Row, behind: Row, fits: Sequence[_GameFit]) -> float | None:
    """Each game has decks of its own, so their errors are independent."""
    lead = variance = 0.0
    for game in fits:
        a, b = game.player(ahead), game.player(behind)
        if game.fit.group[a] != game.fit.group[b]:
            return None
        if a != b:
            lead += float(game.fit.elo[a] - game.fit.elo[b])
            variance += game.fit.deviation_of_lead(a, b) ** 2
    return NormalDist().cdf(lead / math.sqrt(variance)) if variance else None
