"""`upcard resume`: play what a league or a duel is missing."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.discover import resolve_field
from upcard_server.cli import options
from upcard_server.cli.duel_running import run_duel
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import echo
from upcard_server.cli.running import remote_pool, run_league
from upcard_server.cli.views.standings import print_standings
from upcard_server.errors import InputError
from upcard_server.league.duel import Duel, is_duel
from upcard_server.league.entries import reopen
from upcard_server.league.settings import MAX_TABLES, check_range, checked_jobs
from upcard_server.results.standings import standings
from upcard_server.store.database import Database, require_postgres
from upcard_server.store.leagues import load_plan
from upcard_server.workers.local_pool import LocalPool


def resume(
    league: options.LeagueArgument = None,
    add: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Enter a bot or a folder of bots, on the same decks. May be repeated.",
        ),
    ] = None,
    jobs: options.Jobs = None,
    tables: Annotated[
        int | None,
        typer.Option(metavar="N", help="Matches at once in a sitting. Default: as before."),
    ] = None,
    workers: options.Workers = False,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    at_once = checked_jobs(jobs)
    check_range("--tables", tables, 1, MAX_TABLES)
    if workers:
        require_postgres(db)
    with Database(db) as database:
        before = load_plan(database, league)
        if before.league.options.get("competition"):
            raise InputError(
                f"{before.league.name} is part of a competition. "
                "`upcard serve --competition FILE` carries it on."
            )
        if tables:
            before.league.options["tables"] = tables
        if is_duel(before):
            if add:
                raise InputError(
                    f"{before.league.name} is a duel, which takes no --add. Start a new duel."
                )
            if workers:
                raise InputError("a duel is played on one machine. Leave out --workers.")
            duel = Duel(database, before)
            bots = duel.find_bots()
            with LocalPool(at_once if any(bots) else 0) as pool:
                run_duel(database, db, pool, duel, bots, form)
            return
        added = resolve_field(add or (), Path.cwd(), before.league.games)
        plan, bots = reopen(database, before, added)
        if before.league.finished_at and not any(bots):
            echo(f"{plan.league.name} (L{plan.league.id}) has finished.", stderr=True)
            print_standings(plan, standings(database, plan), form, db)
            return
        if before.league.finished_at:
            echo(
                f"{plan.league.name} had finished, so its secret was already out: a newcomer's "
                "author could know the decks. If that matters, start a new league.",
                stderr=True,
            )
        with remote_pool(database, bots) if workers else LocalPool(at_once) as pool:
            run_league(database, db, pool, plan, bots, form)
