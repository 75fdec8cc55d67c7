"""`upcard report`: write a league's pages as a static site."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.output import echo
from upcard_server.cli.paths import with_home
from upcard_server.games.supplying import require_same, supplied
from upcard_server.results.visibility import why_withheld
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan
from upcard_server.text import count
from upcard_server.web.report import write_report


def report(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier report.")
    ],
    league: options.LeagueArgument = None,
    game: options.GameFiles = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    out = with_home(out)
    with Database(db) as database:
        plan = load_plan(database, league)
        require_same(supplied(game), plan.league.specs)
        replays = write_report(database, plan, out)
        why = why_withheld(database, plan.league)
    name, matches = plan.league.name, count(plan.size, "match")
    if replays is None:
        echo(f"Wrote {name} with no replays, export or secret: {why}")
    else:
        echo(f"Wrote {name}, with replays of {replays} of {matches}.")
        if why:
            echo(f"It has no export or secret: {why}")
    echo(f"Open {(out / 'index.html').resolve().as_uri()}")
