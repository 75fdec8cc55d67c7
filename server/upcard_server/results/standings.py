"""A league's standings, derived from its stored matches."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sqlmodel import Session

from upcard_server.ratings.fit import EXACT_UP_TO, fit
from upcard_server.ratings.results import Results
from upcard_server.ratings.running import running_elo
from upcard_server.ratings.scale import MEAN, Fixed
from upcard_server.records import Reason
from upcard_server.results.ranks import share_ranks
from upcard_server.results.rows import Standing
from upcard_server.results.sweeps import Sweep, families, sweeps_of
from upcard_server.store import leagues, rated
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.models import UNSTARTED, Anchor, Decks, Rating
from upcard_server.store.rated import ForfeitGroup

CLUSTERS: dict[Decks, str] = {"mirrored": "different decks", "fresh": "pairs of matches"}
"""What a rating needs 30 of, not to be provisional."""


@dataclass(frozen=True)
class Standings:
    """The ratings of every game, best first, with the forfeits behind them."""

    names: list[str]
    ratings: list[Rating]
    forfeits: list[ForfeitGroup]
    played: int
    """All stored matches, rated or not."""
    excluded: frozenset[int] = frozenset()
    """The entries that are left out, with all their matches."""
    anchor: Anchor | None = None
    sweeps: Sequence[Sweep] = ()

    def rows(self) -> Iterator[Standing]:
        """A row for each rating, in the same order."""
        for rating in self.ratings:
            wins, draws, losses = totals(rating)
            yield Standing(
                game=rating.game,
                rank=rating.rank,
                bot=self.names[rating.bot],
                elo=round(rating.elo, 1),
                # Rounded outward, so that only an anchor's interval shows as a point.
                low=math.floor(rating.low * 10) / 10,
                high=math.ceil(rating.high * 10) / 10,
                wins=wins,
                draws=draws,
                losses=losses,
                forfeits=rating.forfeits,
                running_elo=round(rating.history[-1][1], 1),
                provisional=rating.provisional,
                group=rating.group,
                above_next=None if rating.above_next is None else round(rating.above_next, 3),
            )

    def is_anchor(self, rating: Rating) -> bool:
        """Whether this rating was given, not fitted."""
        return self.anchor is not None and rating.bot == self.anchor.position and rating.started

    def anchor_note(self, game: str) -> str | None:
        """What this game's ratings are measured against, if there is an anchor."""
        if self.anchor is None:
            return None
        name, ratings = self.names[self.anchor.position], self.by_game()[game]
        if not any(map(self.is_anchor, ratings)):
            return f"The anchor, {name}, has no result in this game, so the mean is {MEAN:g}."
        grouped = any(rating.group > 1 for rating in ratings)
        others = f" Groups that it is not in have mean {MEAN:g}." if grouped else ""
        return f"{name} is anchored at {self.anchor.elo:g}, and intervals are against it.{others}"

    def by_game(self) -> dict[str, list[Rating]]:
        """The ratings of each game that has any."""
        games: dict[str, list[Rating]] = {}
        for rating in self.ratings:
            games.setdefault(rating.game, []).append(rating)
        return games


def totals(rating: Rating) -> tuple[int, int, int]:
    """Wins, draws and losses against all opponents."""
    wins, draws, losses = map(sum, list(zip([0] * 4, *rating.against, strict=True))[1:])
    return wins, draws, losses


def standings(db: Database, plan: Plan, anchor: Anchor | None = None) -> Standings:
    """The standings as of now: the stored ratings if they are up to date, or else a new fit.

    `anchor` takes the place of the league's own.
    """
    with db.reading() as session:
        # Another command may have added a bot since the caller read the plan.
        plan = leagues.read_plan(db, session, plan.league.id)
        played = leagues.played(session, plan.league.id)
        forfeits = rated.forfeit_groups(session, plan.league.id)
        ratings = leagues.stored_ratings(session, plan.league.id)
        own = plan.league.options.anchor
        anchor = anchor or own
        if not ratings or ratings[0].as_of != played or anchor != own:
            ratings = _fit_league(session, plan, forfeits, played, anchor)
        sweeps = list(_sweeps(session, plan, forfeits, ratings))
    games, names = plan.league.games, plan.names
    ratings.sort(key=lambda rating: (games.index(rating.game), rating.rank, names[rating.bot]))
    # An earlier release stored ranks that broke ties by name.
    share_ranks(ratings)
    excluded = frozenset(entry.position for entry in plan.entries if entry.excluded)
    return Standings(names, ratings, forfeits, played, excluded, anchor, sweeps)


def ratings_of(db: Database, league_id: int, positions: Collection[int]) -> dict[int, list[Rating]]:
    """These entries' ratings, in a fit that has them even if they are excluded."""
    with db.reading() as session:
        plan = leagues.read_plan(db, session, league_id)
        session.expunge_all()
        for position in positions:
            plan.entries[position].excluded = False
        forfeits = rated.forfeit_groups(session, league_id)
        ratings = _fit_league(session, plan, forfeits, 0, plan.league.options.anchor)
    found: dict[int, list[Rating]] = {position: [] for position in positions}
    for rating in ratings:
        if rating.bot in found:
            found[rating.bot].append(rating)
    return found


def finalize(db: Database, plan: Plan) -> Standings:
    """Store the ratings, and mark the league as finished if it is."""
    fitted = standings(db, plan)
    leagues.save_ratings(db, plan.league.id, fitted.ratings, fitted.excluded, fitted.anchor)
    leagues.finish_league(db, plan.league.id)
    return fitted


def final_standings(db: Database, plan: Plan) -> Standings:
    """The standings when play has ended. A league that had finished before is not written to."""
    return standings(db, plan) if plan.league.finished_at else finalize(db, plan)


def _fit_league(
    session: Session,
    plan: Plan,
    forfeits: Sequence[ForfeitGroup],
    played: int,
    anchor: Anchor | None,
) -> list[Rating]:
    lost: Counter[tuple[str, int]] = Counter()
    for group in forfeits:
        lost[group.game, group.bot] += group.matches
    kept = [entry for entry in plan.entries if not entry.excluded]
    positions, names = [entry.position for entry in kept], [entry.name for entry in kept]
    fixed = fixed_among(positions, anchor)
    ratings, key = [], plan.league.id
    for game, results, unstarted in _results_by_game(session, plan, forfeits):
        for rating in rate(game, names, results, anchor=fixed, unstarted=unstarted):
            bot = positions[rating.bot]
            if len(kept) < len(plan.entries):
                for row in rating.against:
                    row[0] = positions[row[0]]
            # No session has it, so there is no change to track.
            vars(rating).update(league_id=key, as_of=played, bot=bot, forfeits=lost[game, bot])
            ratings.append(rating)
    return ratings


def _sweeps(
    session: Session, plan: Plan, forfeits: Sequence[ForfeitGroup], ratings: Sequence[Rating]
) -> Iterator[Sweep]:
    """They take a fit, since stored ratings do not say how sure the lead of any over another is."""
    if plan.league.options.duel or all(len(own) < 2 for own in families(plan.entries).values()):
        return
    kept = [entry.position for entry in plan.entries if not entry.excluded]
    for game, results, unstarted in _results_by_game(session, plan, forfeits):
        own = [rating for rating in ratings if rating.game == game]
        yield from sweeps_of(plan.entries, own, fit(_without(results, unstarted)), kept)


def _results_by_game(
    session: Session, plan: Plan, forfeits: Sequence[ForfeitGroup]
) -> Iterator[tuple[str, Results, list[int]]]:
    """Each game that has results, with those and the players in them that never started."""
    # Those who are excluded get no index, since a fit's cost and method go by its players.
    kept = [entry for entry in plan.entries if not entry.excluded]
    index = np.full(len(plan.entries), -1, np.int32)
    index[[entry.position for entry in kept]] = range(len(kept))
    for game in plan.league.games:
        rows = rated.results(session, plan.league, game)
        if not np.all((rows[:, :2] >= 0) & (rows[:, :2] < len(index))):
            raise ValueError("a match has a bot that is not in the league")
        first, second, half_points, cluster = rows[(index[rows[:, :2]] >= 0).all(axis=1)].T
        if not len(first):
            continue
        results = Results(len(kept), index[first], index[second], half_points / 2, cluster)
        failed = {g.bot for g in forfeits if (g.game, g.reason) == (game, Reason.NO_START)}
        unstarted = []
        if failed and plan.league.options.skip_unstarted:
            never = failed - rated.known_to_start(session, plan.league.id, game)
            unstarted = index[sorted(never)].tolist()
        yield game, results, unstarted


def fixed_among(positions: Sequence[int], anchor: Anchor | None) -> Fixed | None:
    """The anchor in a fit whose players are these entries, if it is one of them."""
    if anchor is None or anchor.position not in positions:
        return None
    return Fixed(positions.index(anchor.position), anchor.elo)


def rate(
    game: str,
    names: Sequence[str],
    results: Results,
    paired: bool = True,
    anchor: Fixed | None = None,
    unstarted: Collection[int] = (),
    exact_up_to: int = EXACT_UP_TO,
) -> list[Rating]:
    """A rating for each bot that has a result, best first. `paired` is as in `running_elo`.

    The `unstarted` come last. Their matches are in the crosstable, but move no rating.
    """
    against, out = _crosstable(results), set(unstarted)
    if out:
        results = _without(results, out)
        anchor = None if anchor and anchor.player in out else anchor
    fitted = fit(results, anchor, exact_up_to)
    start = np.full(results.players, MEAN)
    if anchor:
        start[fitted.group == fitted.group[anchor.player]] = anchor.elo
    histories = running_elo(results, paired, start, anchor.player if anchor else None)
    group, elos = fitted.group.tolist(), fitted.elo.tolist()
    order = sorted(against.keys() - out, key=lambda bot: (group[bot], -elos[bot], names[bot]))
    numbers = {each: n for n, each in enumerate(dict.fromkeys(group[bot] for bot in order), 1)}
    next_of = {a: b for a, b in pairwise(order) if group[a] == group[b]}
    above = dict(zip(next_of, fitted.chances_above([*next_of], [*next_of.values()]), strict=True))
    ratings = [
        rated.new_rating(
            league_id=0,
            as_of=0,
            forfeits=0,
            game=game,
            bot=bot,
            rank=rank,
            elo=elos[bot],
            low=float(fitted.low[bot]),
            high=float(fitted.high[bot]),
            provisional=bool(fitted.provisional[bot]),
            group=numbers[group[bot]],
            above_next=above.get(bot),
            against=against[bot],
            history=[[n, round(elo, 1)] for n, elo in histories[bot] or [(0, float(start[bot]))]],
        )
        for rank, bot in enumerate(order, 1)
    ]
    ratings += [
        _unstarted_row(game, bot, len(order) + 1, against[bot])
        for bot in sorted(out, key=names.__getitem__)
    ]
    share_ranks(ratings)
    return ratings


def _without(results: Results, bots: Collection[int]) -> Results:
    kept = ~(np.isin(results.first, list(bots)) | np.isin(results.second, list(bots)))
    columns = results.first[kept], results.second[kept], results.score[kept], results.cluster[kept]
    return Results(results.players, *columns)


def _unstarted_row(game: str, bot: int, rank: int, against: list[list[int]]) -> Rating:
    return Rating(
        league_id=0,
        as_of=0,
        forfeits=0,
        game=game,
        bot=bot,
        rank=rank,
        elo=float(UNSTARTED),
        low=float(UNSTARTED),
        high=float(UNSTARTED),
        provisional=False,
        group=UNSTARTED,
        above_next=None,
        against=against,
        history=[[0, float(UNSTARTED)]],
    )


def _crosstable(results: Results) -> dict[int, list[list[int]]]:
    """For each bot that has a result: each opponent, then wins, draws and losses."""
    size, outcome = results.players, np.rint(2 - 2 * results.score).astype(np.int64)
    first, second = results.first.astype(np.int64), results.second.astype(np.int64)
    cells, matches = np.unique((first * size + second) * 3 + outcome, return_counts=True)
    seating, outcome = np.divmod(cells, 3)
    first, second = np.divmod(seating, size)
    met, row = np.unique(np.append(seating, second * size + first), return_inverse=True)
    table = np.zeros((len(met), 4), np.int64)
    bots, table[:, 0] = np.divmod(met, size)
    np.add.at(table, (row, 1 + np.append(outcome, 2 - outcome)), np.tile(matches, 2))
    bots, starts = np.unique(bots, return_index=True)
    rows, spans = table.tolist(), pairwise([*starts.tolist(), len(met)])
    return {bot: rows[start:end] for bot, (start, end) in zip(bots.tolist(), spans, strict=True)}
