"""`upcard export`: write a finished league to one file that anyone can verify."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated

import typer

from upcard_server.audit.export import save_export
from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.output import echo
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan
from upcard_server.text import count


def export(
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to write. Gzipped if it ends in .gz.")
    ],
    league: options.LeagueArgument = None,
    force: options.Force = False,
    db: options.Db = DEFAULT_DB,
) -> None:
    with Database(db) as database:
        plan = load_plan(database, league)
        written = save_export(database, plan, out.expanduser(), force=force)
    echo(f"Wrote {count(written, 'match')} of {plan.league.name} to {out}.")
    echo(f"To check it: {shlex.join(['upcard', 'verify', str(out)])}")
