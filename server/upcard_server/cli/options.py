"""The arguments and options that several commands share."""

from __future__ import annotations

from typing import Annotated, Literal

import typer

from upcard_server.text import Format as Format

DEFAULT_DB = "upcard.db"

Db = Annotated[
    str,
    typer.Option("--db", envvar="UPCARD_DB", metavar="PATH|URL", help="Where results are kept."),
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The file's encoding, such as cp1251. Default: Unicode or cp1252."
    ),
]
BotArgument = Annotated[
    str,
    typer.Argument(
        metavar="BOT", help="A .py file, a folder or zip with a bot.toml, or NAME=COMMAND."
    ),
]
LeagueArgument = Annotated[
    str | None,
    typer.Argument(metavar="LEAGUE", help="A league's name or id. Default: the latest."),
]
LeagueOrExport = Annotated[
    str | None,
    typer.Argument(
        metavar="LEAGUE", help="A league's name or id, or an export. Default: the latest."
    ),
]
BotFilter = Annotated[str | None, typer.Option("--bot", metavar="NAME", help="Only this bot's.")]
OpponentFilter = Annotated[
    str | None, typer.Option("--opponent", metavar="NAME", help="Only those against this bot.")
]
ResultFilter = Annotated[
    Literal["win", "draw", "loss", "forfeit"] | None,
    typer.Option("--result", case_sensitive=False, help="Only where the bot had this result."),
]
MatchArgument = Annotated[
    str, typer.Argument(metavar="MATCH", help="An id from `upcard matches`, such as L1-17.")
]
Games = Annotated[
    list[str] | None,
    typer.Option(
        "--game",
        metavar="GAME",
        help="Such as 66, 66:target=11 or ./mine.py. May be repeated. Default: 66 and hurricane.",
    ),
]
GameFiles = Annotated[
    list[str] | None,
    typer.Option(
        "--game",
        metavar="FILE.py",
        help="A plug-in game's file, if this machine has not had it yet. May be repeated.",
    ),
]
MoveTime = Annotated[
    str | None, typer.Option(metavar="TIME", help="For each move, as 200ms or 1s. Default: 1s.")
]
Reserve = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="For each match, to pay for longer moves. Default: 2s."),
]
Seed = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Repeat the same deals. Default: new ones.")
]
Name = Annotated[str | None, typer.Option(metavar="TEXT", help="A name to find the league by.")]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="Sittings at once. Default: one for each core.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file even if this command did not write it.")
]
Sandbox = Annotated[
    bool,
    typer.Option("--sandbox", help="Build and run bots cut off from this machine (Linux)."),
]
PythonPackages = Annotated[
    list[str] | None,
    typer.Option(
        "--python-package",
        metavar="SPEC",
        help="Install this for sandboxed bots, as scikit-learn==1.5.2. May be repeated.",
    ),
]
Params = Annotated[
    list[str] | None,
    typer.Option(
        "--param",
        metavar="BOT.KEY=V1,V2",
        help="Set what a bot reads with upcard.param, or try several values. May be repeated.",
    ),
]
Workers = Annotated[
    bool,
    typer.Option("--workers", help="Leave the play to `upcard worker` processes on PostgreSQL."),
]
Tables = Annotated[
    int | None,
    typer.Option(metavar="N", help="Matches at once in a sitting. Default: as many as pay off."),
]
