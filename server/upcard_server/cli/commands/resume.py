"""`upcard resume`: play what a league or a duel is missing."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.params.parsing import read_params
from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import log
from upcard_server.cli.paths import with_wildcards
from upcard_server.cli.running import run_league
from upcard_server.cli.views.intake import print_intakes
from upcard_server.cli.views.standings import print_standings
from upcard_server.games.loading import rules_of
from upcard_server.games.supplying import edited_files, require_same, supplied
from upcard_server.league.resuming import prepare_resume
from upcard_server.limits import MAX_TABLES, check_range
from upcard_server.results.standings import standings
from upcard_server.store.database import Database, require_postgres
from upcard_server.store.leagues import load_plan
from upcard_server.workers.local_pool import checked_jobs
from upcard_server.workers.pool import open_pool, require_workers


def resume(
    league: options.LeagueArgument = None,
    add: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Enter a new bot or a folder of bots, or say where a bot has moved to. May be "
            "repeated.",
        ),
    ] = None,
    params: options.Params = None,
    jobs: options.Jobs = None,
    tables: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="The most matches that two bots play at the same time. Default: as before.",
        ),
    ] = None,
    workers: options.Workers = False,
    game: options.GameFiles = None,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    at_once = checked_jobs(jobs)
    check_range("--tables", tables, 1, MAX_TABLES)
    values = read_params(params)
    if workers:
        require_workers()
        require_postgres(db)
    with Database(db) as database:
        plan = load_plan(database, league)
        require_same(supplied(game), plan.league.specs)
        name, had_finished = plan.league.name, plan.league.finished_at
        bots, added = prepare_resume(database, plan, with_wildcards(add or ()), tables, values)
        print_intakes(added)
        if had_finished and any(bots):
            log(
                f"{name} had finished, so its secret was already out: a newcomer's "
                "author could know the decks. If that matters, start a new league."
            )
        elif had_finished and not plan.league.options.duel:
            log(f"{name} (L{plan.league.id}) has finished.")
            print_standings(database, plan, standings(database, plan), form, db)
            return
        for spec in plan.league.specs:
            rules_of(spec)
        for file in edited_files(plan.league.specs, Path.cwd()):
            log(f"{file} has changed since {name} began. It goes on with the rules that it had.")
        with open_pool(database, at_once, workers, log, bots) as pool:
            run_league(database, db, pool, plan, bots, form)
