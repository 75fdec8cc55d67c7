"""The commands that play matches."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import Format


def league(
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="BOT",
            help="A shipped bot's name, a .py file, a folder or zip with a bot.toml, "
            "NAME=COMMAND, or a folder of bots. Default: the shipped bots.",
        ),
    ] = None,
    game: options.Games = None,
    matches: Annotated[
        int | None, typer.Option(metavar="N", help="For each pairing and game; even. Default: 100.")
    ] = None,
    move_time: options.MoveTime = None,
    reserve: options.Reserve = None,
    seed: options.Seed = None,
    name: options.Name = None,
    jobs: options.Jobs = None,
    tables: options.Tables = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Any of these options. Flags win.")
    ] = None,
    db: Annotated[
        str | None,
        typer.Option(metavar="PATH|URL", help="Default: UPCARD_DB, or else upcard.db."),
    ] = None,
    form: Annotated[
        Format | None, typer.Option("--format", case_sensitive=False, help="Default: table.")
    ] = None,
) -> None:
    """Play a round robin, and print the standings."""
    from upcard_server.bots.field import resolve_field
    from upcard_server.bots.resolve import SHIPPED
    from upcard_server.cli.league_file import LeagueOptions, read_league_file
    from upcard_server.league.pool import Pool
    from upcard_server.league.settings import checked_jobs

    typed = LeagueOptions(
        bots, game, matches, move_time, reserve, seed, name, jobs, tables, db, form
    )
    chosen = typed.over(read_league_file(config) if config else LeagueOptions())
    settings = chosen.settings()
    origin = config.parent.absolute() if config and not bots else Path.cwd()
    field = resolve_field(chosen.bots or SHIPPED, origin)
    with Pool(checked_jobs(chosen.jobs)) as pool:
        from upcard_server.cli.running import run_league
        from upcard_server.league.entries import new_plan
        from upcard_server.store.database import Database
        from upcard_server.store.leagues import create_league

        plan = new_plan(field, settings)
        with Database(chosen.location, create=True) as database:
            create_league(database, plan)
            run_league(database, chosen.location, pool, plan, field, chosen.format or Format.TABLE)
