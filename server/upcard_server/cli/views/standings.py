"""Prints a league's standings."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

from upcard_server.bots.resolve import shadowing_warning
from upcard_server.cli.options import Format
from upcard_server.cli.output import command, echo, print_data, print_table
from upcard_server.cli.views.sweeps import print_sweeps
from upcard_server.results.marks import Mark, marks
from upcard_server.results.matches import match_id
from upcard_server.results.ranks import crosstable_labels
from upcard_server.results.standings import CLUSTERS, Standings, totals
from upcard_server.results.start_problems import problems_of
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Rating
from upcard_server.text import count

_CROSSTABLE_BOTS = 12


def print_standings(
    database: Database,
    plan: Plan,
    standings: Standings,
    form: Format,
    db: str,
    resumable: bool = True,
) -> None:
    """The standings. Beside JSON and CSV, the remarks for people go to stderr."""
    for_people = form is Format.TABLE
    if for_people:
        print_ratings(standings, CLUSTERS[plan.league.options.decks])
    else:
        print_data(marks(database, plan.league.id, standings), Mark.model_fields, form)
    if for_people:
        print_sweeps(plan, standings)
        _print_unstarted(database, plan, standings)
    _print_forfeits(database, plan, standings, db, stderr=not for_people)
    for source, origin in dict.fromkeys((entry.source, entry.origin) for entry in plan.entries):
        if remark := shadowing_warning(source, Path(origin)):
            echo(f"\n{remark}", stderr=True)
    if plan.league.abandoned:
        played = f"{standings.played:,} of {count(plan.size, 'match')}"
        echo(f"\nThe league was abandoned after {played}.", stderr=not for_people)
    elif resumable and standings.played < plan.size:
        resume = command(db, "resume", f"L{plan.league.id}")
        played = f"{standings.played:,} of {count(plan.size, 'match')} played so far."
        echo(f"\n{played} If the league is not running: {resume}", stderr=not for_people)


def print_ratings(standings: Standings, clusters: str) -> None:
    """A table for each game, with its crosstable. `clusters` is what a rating needs 30 of."""
    for game, ratings in standings.by_game().items():
        crossed = ratings if len(ratings) <= _CROSSTABLE_BOTS else []
        echo()
        echo(game, "bold")
        columns = [">#", "bot", ">Elo", ">95% interval", ">above next"]
        columns += [">running", ">W-D-L", ">forfeits"]
        print_table(
            columns + [f">vs {label}" for label in crosstable_labels(crossed)],
            (_row(rating, standings, crossed) for rating in ratings),
        )
        groups = [rating.group for rating in ratings if rating.started]
        if groups and groups[-1] > 1:
            starts = ", ".join(f"#{groups.index(n) + 1}" for n in range(1, groups[-1] + 1))
            echo(f"Groups that never met start at {starts}: their ratings cannot be compared.")
        if note := standings.anchor_note(game):
            echo(note, "dim")
    if any(rating.provisional for rating in standings.ratings):
        echo(f"\n? provisional: fewer than 30 {clusters}. More matches would settle it.", "dim")


def _row(rating: Rating, standings: Standings, crossed: Sequence[Rating]) -> list[object]:
    shares = {
        opponent: f"{(wins + draws / 2) / (wins + draws + losses):.0%}"
        for opponent, wins, draws, losses in (rating.against if crossed else ())
    }
    figures = [
        f"{rating.elo:.0f}{'?' if rating.provisional else ''}",
        "anchor"
        if standings.is_anchor(rating)
        else f"{math.floor(rating.low)} to {math.ceil(rating.high)}",
        _chance(rating.above_next),
        f"{rating.history[-1][1]:.0f}",
    ]
    return [
        rating.rank,
        standings.names[rating.bot],
        *(figures if rating.started else ["-", "never started", "-", "-"]),
        "-".join(map(str, totals(rating))),
        rating.forfeits,
        *(shares.get(other.bot, "-") for other in crossed),
    ]


def _chance(chance: float | None) -> str:
    if chance is None:
        return "-"
    # No number of matches makes it certain.
    return ">99%" if chance > 0.99 else f"{chance:.0%}"


def _print_unstarted(database: Database, plan: Plan, standings: Standings) -> None:
    names = {standings.names[rating.bot] for rating in standings.ratings if not rating.started}
    if names:
        echo("\nNever started, and so left out of the ratings", "bold")
        problems = {row.bot: row.problem for row in marks(database, plan.league.id, standings)}
        for name in sorted(names):
            echo(f"{name}: {problems[name]}")


def _print_forfeits(
    database: Database, plan: Plan, standings: Standings, db: str, stderr: bool
) -> None:
    merged: dict[tuple[str, str], tuple[int, int]] = {}
    for group in sorted(standings.forfeits, key=lambda group: group.first_number):
        key = standings.names[group.bot], group.reason
        matches, first = merged.get(key, (0, group.first_number))
        merged[key] = matches + group.matches, first
    if merged:
        echo("\nForfeits", "bold", stderr)
    for (name, reason), (matches, first) in sorted(merged.items()):
        show = command(db, "replay", match_id(plan, first))
        echo(f"{name}: {reason} in {count(matches, 'match')}. To see one: {show}", stderr=stderr)
    # A table has given the problems of those that never started.
    told = {rating.bot for rating in standings.ratings if not rating.started and not stderr}
    for bot, problem in sorted(problems_of(database, plan.league.id, standings).items()):
        if bot not in told:
            echo(f"{standings.names[bot]}: {problem}", stderr=stderr)
