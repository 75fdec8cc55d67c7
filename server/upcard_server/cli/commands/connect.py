"""`upcard connect`: play unrated matches against a competition's house bots."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel, Field

from upcard.plugins.loading import names_a_file
from upcard_server.bots.process import system
from upcard_server.bots.resolve import resolve
from upcard_server.casual import practice_terms
from upcard_server.casual.practice_client import Practice
from upcard_server.casual.practice_score import PracticeScore
from upcard_server.cli import options
from upcard_server.cli.options import Format
from upcard_server.cli.output import echo, print_data, print_table
from upcard_server.cli.paths import with_home
from upcard_server.cli.signals import stop_on_signals
from upcard_server.cli.submit_client import Client
from upcard_server.errors import InputError
from upcard_server.games.naming import split_games
from upcard_server.limits import check_range

_COUNTS = ("wins", "draws", "losses", "forfeits", "dropped")
_SITE_SECONDS = 10


class _Site(BaseModel):
    """The part of a competition's terms that says where practice is."""

    practice_port: int | None = Field(default=None, ge=1, le=65535)


def connect(
    bot: options.BotArgument,
    server: Annotated[
        str,
        typer.Option(
            metavar="HOST:PORT",
            envvar="UPCARD_SERVER",
            help="The competition's site, as a URL, or its practice address.",
        ),
    ],
    token: Annotated[
        str,
        typer.Option(
            envvar="UPCARD_TOKEN",
            metavar="TOKEN",
            help="Your token. The variable is safer, since other users of a machine can see a "
            "command's options.",
        ),
    ] = "",
    game: Annotated[
        list[str] | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="A game's name. May be repeated. Default: all the competition's games that the "
            "bot plays.",
        ),
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The house bot to play against. Default: the first that plays the game.",
        ),
    ] = None,
    matches: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many matches to play at each game. Default: 20."),
    ] = None,
    ca: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The certificate to trust, if the host made their own."),
    ] = None,
    form: options.FormatOption = Format.TABLE,
) -> None:
    token = token.strip()
    if not (token and token.isascii()):
        raise InputError("your token is needed. Put it in UPCARD_TOKEN, or give --token.")
    matches = practice_terms.DEFAULT_MATCHES if matches is None else matches
    check_range("--matches", matches, 1, practice_terms.MAX_MATCHES)
    games = split_games(game, "--game") if game else ()
    if any(map(names_a_file, games)):
        raise InputError("--game: the server has the rules. Give the game's name, or leave it out.")
    remote = _remote(server, token, with_home(ca))
    practice = Practice(
        resolve(bot, Path.cwd()), remote, token, lambda line: echo(line, "dim", stderr=True)
    )
    try:
        with stop_on_signals(system.end_descendants) as stop:
            practice.play(games, opponent, matches, stop)
    finally:
        if any(score.played or score.dropped for score in practice.scores):
            _print(practice.scores, form)
    raise typer.Exit(stop.status)


def _remote(server: str, token: str, ca: Path | None) -> practice_terms.Remote:
    """A site is asked for its practice port. If it does not say, that is the usual one."""
    remote = practice_terms.Remote.named(server, ca)
    if "://" not in server:
        return remote
    try:
        site = Client(server, token, ca, _SITE_SECONDS).ask("", _Site)
    except InputError as error:
        return replace(remote, site_problem=str(error))
    return replace(remote, port=site.practice_port or remote.port)


def _print(scores: Sequence[PracticeScore], form: Format) -> None:
    rows = [score.row() for score in scores]
    if form is not Format.TABLE:
        print_data(rows, list(rows[0]), form)
        return
    columns = ["game", "opponent", *(f">{name}" for name in _COUNTS)]
    print_table(columns, ([row[name.lstrip(">")] for name in columns] for row in rows))
    for row in rows:
        for each in row["reasons"]:
            echo(f"{row['game']}: {each['matches']} forfeited ({each['reason']}): {each['detail']}")
