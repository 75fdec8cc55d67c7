"""The leaderboard that every page shows, with the places of results.csv and the one head count."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from upcard_server.competition import entrants, overview, places
from upcard_server.competition.results import read_field
from upcard_server.competition.state import CompetitionState
from upcard_server.results.cache import PATIENCE, REST, current_standings
from upcard_server.results.ranks import mean_elos
from upcard_server.results.standings import Standings, totals
from upcard_server.store import leagues
from upcard_server.store.database import Database
from upcard_server.store.models import Rating

Stage = Literal["ladder", "final"]


class Counts(NamedTuple):
    """How many take part."""

    entrants: int
    """All who have joined or been invited, with or without a bot. House bots are not entrants."""
    bots: int
    """The entrants' bots in play: one for each who has passed a check and is not disqualified."""
    house_bots: int
    """Those in play."""


@dataclass(frozen=True)
class Row:
    """The bot in play of an entrant, or a house bot."""

    entrant_id: int
    name: str
    house: bool
    version: int
    place: int | None
    """Among the entrants, over all games. Equal results share one. None for a house bot."""
    game_places: Mapping[str, int]
    stage: Stage
    """Where its figures are from."""
    league_id: int
    position: int | None
    """Its entry in that league, once it has one."""
    ratings: Mapping[str, Rating]
    """By game, for those in which it has played."""
    elo: float | None
    """The mean over the games, which decides the place."""
    in_cut: bool | None
    """Whether it is in the final, or would be as things stand. None for a house bot."""

    @property
    def record(self) -> tuple[int, int, int]:
        """Wins, draws and losses in all games."""
        games = [totals(rating) for rating in self.ratings.values()]
        wins, draws, losses = (sum(game[n] for game in games) for n in range(3))
        return wins, draws, losses

    @property
    def provisional(self) -> bool:
        """Whether any of its ratings rests on few matches."""
        return any(rating.provisional for rating in self.ratings.values())

    @property
    def forfeits(self) -> int:
        """In all games."""
        return sum(rating.forfeits for rating in self.ratings.values())


@dataclass(frozen=True)
class Leaderboard:
    """Shared among readers, and not to be changed."""

    rows: Sequence[Row]
    """Best first: any finalists, then the rest, and last those who have no rating yet."""
    games: Sequence[str]
    counts: Counts
    standings: Mapping[Stage, Standings]

    def of(self, entrant_id: int) -> Row | None:
        """This entrant's row, if they have a bot in play."""
        return self.rows[self._lines[entrant_id]] if entrant_id in self._lines else None

    def line_of(self, entrant_id: int) -> int:
        """Where that row is among the `rows`."""
        return self._lines[entrant_id]

    @cached_property
    def _lines(self) -> dict[int, int]:
        return {row.entrant_id: line for line, row in enumerate(self.rows)}

    @cached_property
    def placed(self) -> int:
        """How many entrants have a place: the 12 of "3rd of 12"."""
        return sum(row.place is not None for row in self.rows)


def leaderboard(
    db: Database, competition: CompetitionState, stage: Stage | None = None
) -> Leaderboard:
    """The places that count: the ladder's until the final has ended, and then finalists first.

    With a `stage`, that one alone as it stands. Readers share the work, and while matches are
    arriving, a board that is slow to make may lag a little.
    """
    ids: dict[Stage, int | None] = {"ladder": competition.ladder_id, "final": competition.final_id}
    wanted: list[Stage] = ["ladder", "final"] if competition.phase == "finished" else ["ladder"]
    shown = {name: id_ for name in ([stage] if stage else wanted) if (id_ := ids[name])}
    with _lock:
        cache = _caches.setdefault(db, {}).setdefault(tuple(shown), _Cache())
    with cache.lock:
        playing, numbers = _playing(db)
        with db.reading() as session:
            played = [leagues.played(session, id_) for id_ in shown.values()]
            entries = [
                (leagues.excluded_positions(session, id_), leagues.anchor_of(session, id_))
                for id_ in shown.values()
            ]
        owners = [entrants.owners(db, id_) for id_ in shown.values()]
        key = (competition, playing, numbers, entries, owners)
        if cache.board and cache.key == key:
            fitted = [standings.played for standings in cache.board.standings.values()]
            resting = competition.phase != "finished" and time.monotonic() < cache.rest_until
            if fitted == played or resting:
                return cache.board
        start = time.thread_time()
        rows, fits = _rows(db, competition, shown, playing)
        cost = time.thread_time() - start
        cache.rest_until = time.monotonic() + REST * cost if cost > PATIENCE else 0
        cache.key, cache.board = key, Leaderboard(rows, competition.settings.games, numbers, fits)
        return cache.board


def counts(db: Database) -> Counts:
    """For a page that has no leaderboard."""
    return _playing(db)[1]


@dataclass
class _Cache:
    lock: threading.Lock = field(default_factory=threading.Lock)
    key: object = None
    """All that the board depends on, except for the matches."""
    board: Leaderboard | None = None
    rest_until: float = 0


_lock = threading.Lock()
_caches: WeakKeyDictionary[Database, dict[tuple[Stage, ...], _Cache]] = WeakKeyDictionary()


def _playing(db: Database) -> tuple[list[overview.Player], Counts]:
    playing, people = overview.players(db)
    house = sum(player.house for player in playing)
    return playing, Counts(people, len(playing) - house, house)


def _rows(
    db: Database,
    competition: CompetitionState,
    shown: Mapping[Stage, int],
    playing: Sequence[overview.Player],
) -> tuple[list[Row], dict[Stage, Standings]]:
    if not shown:
        return [], {}
    people = {entrant.id for entrant in playing if not entrant.house}
    read = {stage: read_field(db, id_, people, current_standings) for stage, id_ in shown.items()}
    first, *later = (field for field, _ in read.values())
    final, games = later[0] if later else None, competition.settings.games
    overall = places.overall_places(first, final)
    by_game = {game: places.game_places(game, first, final) for game in games}
    through = _through(db, competition, first)

    rows: dict[int, Row] = {}
    for stage, ((fitted, _), owners) in read.items():
        entered = range(len(fitted.names))
        own = {who: n for n, who in owners.items() if n in entered and n not in fitted.excluded}
        mean, rated = mean_elos(fitted.by_game().values(), own.values()), _by_bot(fitted)
        for entrant in playing:
            who, position = entrant.id, own.get(entrant.id)
            if position is None and stage == "final":
                continue
            rows[who] = Row(
                entrant_id=who,
                name=entrant.name,
                house=entrant.house,
                version=entrant.version,
                place=overall.get(who),
                game_places={game: by_game[game][who] for game in games if who in by_game[game]},
                stage=stage,
                league_id=shown[stage],
                position=position,
                ratings={} if position is None else rated.get(position, {}),
                elo=mean[position] if position is not None and position in rated else None,
                in_cut=None if entrant.house else who in through,
            )
    fits = {stage: field.standings for stage, (field, _) in read.items()}
    return sorted(rows.values(), key=_order), fits


def _by_bot(fitted: Standings) -> dict[int, dict[str, Rating]]:
    found: dict[int, dict[str, Rating]] = {}
    for rating in fitted.ratings:
        found.setdefault(rating.bot, {})[rating.game] = rating
    return found


def _through(db: Database, competition: CompetitionState, ladder: places.RatedStage) -> set[int]:
    """The ids of the finalists, or of those who would be if the ladder ended now."""
    if competition.final_id:
        return set(entrants.owners(db, competition.final_id).values())
    bots = {who: entry.position for who, entry in ladder.entrants.items()}
    mean = mean_elos(ladder.standings.by_game().values(), bots.values())
    elos = {who: mean[bot] for who, bot in bots.items()}
    return places.within_cut(elos, competition.settings.final_cut)


def _order(row: Row) -> tuple[bool, float, bool, str]:
    return row.stage != "final", math.inf if row.elo is None else -row.elo, row.house, row.name
