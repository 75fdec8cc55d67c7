"""An entrant's latest matches on the ladder and in the final, grouped by opponent and game."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Literal, NamedTuple

from sqlmodel import col, select

from upcard_server.competition.overview import OwnEntry
from upcard_server.results import visibility
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import numbered_matches
from upcard_server.store.models import Entry, League, Match, Stage

MOST_SERIES = 8
MOST_IN_SERIES = 10
_MOST_READ = 200
_MOST_STAGES = 40
"""More than a bot has scheduled and unplayed, with enough left to fill the list."""


class Played(NamedTuple):
    """One match, from the entrant's side."""

    number: int
    result: Literal["won", "drawn", "lost", "forfeited"]
    score: tuple[int, int]
    """Their own first."""
    replay: bool
    """Whether its cards may be shown."""


class Series(NamedTuple):
    """One version's latest matches of one game against one opponent, oldest first."""

    version: int
    opponent: Entry
    game: str
    matches: list[Played]


class _Found(NamedTuple):
    match: Match
    seat: int
    version: int
    replay: bool


def recent_series(db: Database, entries: Sequence[OwnEntry]) -> list[Series]:
    """Of one entrant's entries, newest first: the final's, then the ladder's."""
    leagues: dict[int, dict[int, int]] = {}
    for number, entry in entries:
        leagues.setdefault(entry.league_id, {})[entry.position] = number
    latest = (_latest(db, id_, leagues[id_]) for id_ in sorted(leagues, reverse=True))
    groups: dict[tuple[int, int, int, str], list[Played]] = {}
    for found in islice(chain.from_iterable(latest), _MOST_READ):
        match = found.match
        key = match.league_id, (match.bot1, match.bot0)[found.seat], found.version, match.game
        if key in groups or len(groups) < MOST_SERIES:
            groups.setdefault(key, []).append(_played(found))
    with db.reading() as session:
        return [
            Series(version, session.get_one(Entry, (id_, bot)), game, newest[:MOST_IN_SERIES][::-1])
            for (id_, bot, version, game), newest in groups.items()
        ]


def _latest(db: Database, league_id: int, versions: Mapping[int, int]) -> Iterator[_Found]:
    """The matches of the entries at these positions, newest first.

    Matches have no index by bot, so they are found by their stages, which are far fewer.
    """
    stages = select(Stage).where(Stage.league_id == league_id)
    with db.reading() as session:
        league = session.get_one(League, league_id)
        if league.options.competition == "ladder":
            first, second = (col(Stage.bots)[n].as_integer().in_(versions) for n in (0, 1))
            stages = stages.where(first | second)
        newest = stages.order_by(col(Stage.first_number).desc()).limit(_MOST_STAGES)
        found = list(session.exec(newest))
    shows_all = visibility.shows_every_deal(db, league)
    theirs = col(Match.bot0).in_(versions) | col(Match.bot1).in_(versions)
    for stage in found:
        within = col(Match.number).between(stage.first_number, stage.first_number + stage.size - 1)
        query = select(Match).where(Match.league_id == league_id, within, theirs)
        with db.reading() as session:
            matches = list(session.exec(query.order_by(col(Match.number).desc()).limit(_MOST_READ)))
        if not matches:
            continue
        shown = shows_all or _shows(db, Plan(league, [], [stage]), matches[0].number)
        for match in matches:
            seat = int(match.bot0 not in versions)
            yield _Found(match, seat, versions[(match.bot0, match.bot1)[seat]], shown)


def _shows(db: Database, stage: Plan, number: int) -> bool:
    """A stage's cards are shown all together, so one match answers for the rest."""
    (match,) = numbered_matches(db, stage.league.id, [number])
    return visibility.shows_deals(db, stage, match.record)


def _played(found: _Found) -> Played:
    match, seat = found.match, found.seat
    score = (match.score1, match.score0) if seat else (match.score0, match.score1)
    if match.forfeit_seat == seat:
        return Played(match.number, "forfeited", score, found.replay)
    if match.winner is None:
        return Played(match.number, "drawn", score, found.replay)
    return Played(match.number, "won" if match.winner == seat else "lost", score, found.replay)
