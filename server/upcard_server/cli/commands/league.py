"""`upcard league`: play a round robin, and print the standings."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.anchor_option import AnchorOption
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.paths import with_home, with_wildcards
from upcard_server.cli.running import start_league
from upcard_server.league.entries import new_league
from upcard_server.league.settings import (
    DEFAULT_MATCHES,
    DEFAULT_MAX_MATCHES,
    SHIPPED_LEAGUE_MATCHES,
    read_settings,
)
from upcard_server.workers.pool import require_workers


def league(
    context: typer.Context,
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="BOT",
            help="A shipped bot's name, a .py file, a folder, a zip, NAME=COMMAND, or a folder or "
            "zip of many bots. Default: random, greedy and search.",
        ),
    ] = None,
    games: options.Games = None,
    matches: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="How many matches each two bots play at each game. An even number. "
            f"Default: {DEFAULT_MATCHES}, or {SHIPPED_LEAGUE_MATCHES} with no BOT.",
        ),
    ] = None,
    precision: Annotated[
        float | None,
        typer.Option(
            metavar="ELO",
            help="After --matches, play on until every rating is known to within ± ELO.",
        ),
    ] = None,
    max_matches: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="With --precision, stop when each two bots have played this many at each game. "
            f"Default: {DEFAULT_MAX_MATCHES}.",
        ),
    ] = None,
    gauntlet: Annotated[
        str | None,
        typer.Option(
            metavar="BOT",
            help="Play only this bot against each of the others. Give the name of a BOT, or one "
            "more BOT.",
        ),
    ] = None,
    params: options.Params = None,
    move_time: options.MoveTime = None,
    reserve: options.Reserve = None,
    seed: options.Seed = None,
    name: options.Name = None,
    jobs: options.Jobs = None,
    tables: options.Tables = None,
    workers: options.Workers = False,
    sandbox: options.Sandbox = False,
    python_packages: options.PythonPackages = None,
    decks: Annotated[
        str | None,
        typer.Option(
            metavar="mirrored|fresh",
            help="Mirrored decks are played twice, with the seats swapped, so that luck cancels. "
            "Fresh decks are never dealt twice. Default: fresh with --sandbox and no --seed, "
            "or else mirrored.",
        ),
    ] = None,
    anchor: AnchorOption = None,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.toml",
            help="Read the bots and options from a file. An option that you type replaces the "
            "file's.",
        ),
    ] = None,
    encoding: options.Encoding = None,
    db: Annotated[
        str | None,
        typer.Option(
            metavar="PATH|URL",
            help="The database of results: a file, or PostgreSQL's URL. Default: UPCARD_DB, or "
            "else upcard.db.",
        ),
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option(
            "--format", case_sensitive=False, help="How to print the rows. Default: table."
        ),
    ] = None,
) -> None:
    context.params.update(bots=with_wildcards(bots or ()), config=with_home(config))
    settings = read_settings(**context.params)
    if settings.workers:
        require_workers()
    location = settings.db or os.environ.get("UPCARD_DB") or DEFAULT_DB
    start_league(settings, location, *new_league(settings, location))
