"""The commands that play matches."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format


def league(
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="BOT",
            help="A shipped bot's name, a .py file, a folder or zip with a bot.toml, or "
            "NAME=COMMAND. Default: the shipped bots.",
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
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    """Play a round robin, and print the standings."""
    from upcard_server.bots.resolve import SHIPPED, resolve
    from upcard_server.game_names import checked_games
    from upcard_server.league.pool import Pool
    from upcard_server.league.settings import DEFAULT_GAMES, Settings, checked_jobs, milliseconds
    from upcard_server.text import checked_name

    settings = Settings(
        games=checked_games(game or DEFAULT_GAMES, "--game"),
        matches=Settings.matches if matches is None else matches,
        move_time_ms=milliseconds(move_time or "1s", "--move-time"),
        reserve_ms=milliseconds(reserve or "2s", "--reserve"),
        seed=seed,
        name=checked_name(name, "--name") if name else "",
        tables=tables,
    )
    field = [resolve(typed, Path.cwd()) for typed in bots or SHIPPED]
    with Pool(checked_jobs(jobs)) as pool:
        from upcard_server.cli.running import run_league
        from upcard_server.league.entries import new_plan
        from upcard_server.store.database import Database
        from upcard_server.store.leagues import create_league

        plan = new_plan(field, settings)
        with Database(db, create=True) as database:
            create_league(database, plan)
            run_league(database, db, pool, plan, field, form)
