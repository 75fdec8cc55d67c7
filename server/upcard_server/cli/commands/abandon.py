"""`upcard abandon`: close an unfinished league as it stands."""

from __future__ import annotations

from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.output import command, echo
from upcard_server.league import resuming
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan
from upcard_server.text import count


def abandon(
    league: Annotated[str, typer.Argument(metavar="LEAGUE", help="A league's name or id.")],
    db: options.Db = DEFAULT_DB,
) -> None:
    """Its matches and ratings are kept, and it can never be resumed."""
    with Database(db) as database:
        plan = load_plan(database, league)
        played = resuming.abandon(database, plan).played
    key = f"L{plan.league.id}"
    echo(f"{plan.league.name} ({key}) is closed, with {played:,} of {count(plan.size, 'match')}.")
    echo(f"Its standings: {command(db, 'standings', key)}")
