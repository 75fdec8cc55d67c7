"""`upcard league`: play a round robin, and print the standings."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.discover import resolve_field
from upcard_server.bots.resolve import SHIPPED
from upcard_server.bots.sandbox import require_sandbox, sandboxed
from upcard_server.cli import options
from upcard_server.cli.league_file import LeagueOptions, read_league_file
from upcard_server.cli.options import Format
from upcard_server.cli.output import log
from upcard_server.cli.running import run_league
from upcard_server.league.entries import new_plan, with_gauntlet
from upcard_server.league.settings import DEFAULT_MAX_MATCHES, SHIPPED_LEAGUE_MATCHES, Settings
from upcard_server.limits import Limits
from upcard_server.store.database import Database, require_postgres
from upcard_server.store.leagues import create_league
from upcard_server.workers.local_pool import checked_jobs
from upcard_server.workers.pool import open_pool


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
        int | None,
        typer.Option(
            metavar="N",
            help="For each pairing and game; even. "
            f"Default: {Settings.matches}, or {SHIPPED_LEAGUE_MATCHES} with no BOT.",
        ),
    ] = None,
    precision: Annotated[
        float | None,
        typer.Option(
            metavar="ELO",
            help="After --matches, add rounds until every 95% interval is within ± ELO.",
        ),
    ] = None,
    max_matches: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Where --precision gives up, for each pairing and game. "
            f"Default: {DEFAULT_MAX_MATCHES}.",
        ),
    ] = None,
    gauntlet: Annotated[
        str | None,
        typer.Option(
            metavar="BOT", help="Play only this bot's pairings: a name in the field, or a new BOT."
        ),
    ] = None,
    move_time: options.MoveTime = None,
    reserve: options.Reserve = None,
    seed: options.Seed = None,
    name: options.Name = None,
    jobs: options.Jobs = None,
    tables: options.Tables = None,
    workers: options.Workers = False,
    sandbox: options.Sandbox = False,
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
    typed = LeagueOptions(
        bots, game, matches, move_time, reserve, seed, name, jobs, tables, db, form
    )
    typed = replace(typed, precision=precision, max_matches=max_matches, gauntlet=gauntlet)
    typed = replace(typed, sandbox=sandbox or None, workers=workers or None)
    chosen = typed.over(read_league_file(config) if config else LeagueOptions())
    settings = chosen.settings()
    if chosen.sandbox:
        require_sandbox(chosen.location)
    origin = config.parent.absolute() if config and not bots else Path.cwd()
    field = resolve_field(chosen.bots or SHIPPED, origin, settings.games)
    if chosen.workers:
        require_postgres(chosen.location)
    focus = None
    if chosen.gauntlet is not None:
        origin = config.parent.absolute() if config and gauntlet is None else Path.cwd()
        field, focus = with_gauntlet(field, chosen.gauntlet, origin)
    if chosen.sandbox:
        field = [sandboxed(bot, Limits()) for bot in field]
    plan = new_plan(field, settings, focus)
    with (
        Database(chosen.location, create=True) as database,
        open_pool(database, checked_jobs(chosen.jobs), bool(chosen.workers), log, field) as pool,
    ):
        create_league(database, plan)
        run_league(database, chosen.location, pool, plan, field, chosen.format or Format.TABLE)
