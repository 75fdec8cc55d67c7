"""`upcard standings`: print a league's standings."""

from __future__ import annotations

from upcard_server.cli import options
from upcard_server.cli.anchor_option import AnchorOption
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import echo
from upcard_server.cli.views.standings import print_standings
from upcard_server.results.anchors import NamedAnchor
from upcard_server.results.standings import standings as current
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan


def standings(
    league: options.LeagueArgument = None,
    anchor: AnchorOption = None,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    with Database(db) as database:
        plan = load_plan(database, league)
        fixed = None if anchor is None else NamedAnchor.parse(anchor).in_league(plan)
        if form is Format.TABLE:
            started = f"{plan.league.started_at.astimezone():%Y-%m-%d %H:%M}"
            echo(f"{plan.league.name} (L{plan.league.id}), started {started}")
        print_standings(database, plan, current(database, plan, fixed), form, db)
