"""`upcard listen`: a referee that waits for a bot started from an IDE or a debugger."""

from __future__ import annotations

import secrets
from pathlib import Path
from typing import Annotated

import typer

from upcard.wire.listen import PORT, PORT_VARIABLE
from upcard_server.bots.process import system
from upcard_server.bots.resolve import resolve
from upcard_server.casual.listening import Listening
from upcard_server.check.default_games import default_games
from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.signals import stop_on_signals
from upcard_server.cli.views.listen import ListenPrinter
from upcard_server.errors import InputError
from upcard_server.league.entries import default_opponent
from upcard_server.league.settings import read_settings
from upcard_server.limits import check_range
from upcard_server.store.database import Database


def listen(
    opponent: Annotated[
        str | None,
        typer.Argument(
            metavar="OPPONENT",
            help="The bot to play against. Default: greedy, or random in a plug-in game.",
        ),
    ] = None,
    game: Annotated[
        list[str] | None,
        typer.Option("--game", metavar="GAME", help="The game to play. Default: 66."),
    ] = None,
    matches: Annotated[
        int,
        typer.Option(
            metavar="N",
            help="How many matches to play each time that you start your bot. An even number.",
        ),
    ] = 10,
    tables: Annotated[
        int, typer.Option(metavar="N", help="How many matches your bot plays at the same time.")
    ] = 1,
    seed: options.Seed = None,
    move_time: options.MoveTime = None,
    reserve: options.Reserve = None,
    port: Annotated[
        int,
        typer.Option(metavar="N", envvar=PORT_VARIABLE, help="The port to wait on, at 127.0.0.1."),
    ] = PORT,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Each start of your bot is stored as a league of its own, and gets the same deals.

    Your bot is told the clock, but only the opponent is held to it.
    """
    check_range("--port", port, 1, 65535)
    settings = read_settings(
        games=game or default_games(resolve(opponent or "greedy", Path.cwd()))[:1],
        matches=matches,
        tables=tables,
        seed=secrets.token_hex(4) if seed is None else seed,
        move_time=move_time,
        reserve=reserve,
        name="listen",
        # One process plays from both seats, so it would know a mirrored deck.
        decks="fresh",
    )
    if len(settings.games) > 1:
        raise InputError("a bot's process plays one game. Give one --game.")
    opponent = opponent or default_opponent(settings.specs)
    with (
        Database(db, create=True) as database,
        stop_on_signals(system.end_descendants) as stop,
    ):
        Listening(database, settings, opponent, ListenPrinter(settings, db)).serve(port, stop)
    raise typer.Exit(stop.status)
