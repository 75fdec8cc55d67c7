"""The arguments and options that several commands share."""

from __future__ import annotations

from typing import Annotated, Literal

import typer

from upcard_server.text import Format as Format

DEFAULT_DB = "upcard.db"

Db = Annotated[
    str,
    typer.Option(
        "--db",
        envvar="UPCARD_DB",
        metavar="PATH|URL",
        help="The database of results: a file, or PostgreSQL's URL.",
    ),
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The file's text encoding, such as cp1251. Default: Unicode, or else cp1252.",
    ),
]
BotArgument = Annotated[
    str,
    typer.Argument(
        metavar="BOT", help="A shipped bot's name, a .py file, a folder, a zip, or NAME=COMMAND."
    ),
]
LeagueArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="LEAGUE", help="A league's name, or its id, such as L3. Default: the latest."
    ),
]
LeagueOrExport = Annotated[
    str | None,
    typer.Argument(
        metavar="LEAGUE",
        help="A league's name or id, or an exported file. Default: the latest league.",
    ),
]
BotFilter = Annotated[
    str | None, typer.Option("--bot", metavar="NAME", help="Keep only the rows of this bot.")
]
OpponentFilter = Annotated[
    str | None,
    typer.Option("--opponent", metavar="NAME", help="Keep only the rows against this bot."),
]
ResultFilter = Annotated[
    Literal["win", "draw", "loss", "forfeit"] | None,
    typer.Option("--result", case_sensitive=False, help="Keep only the rows with this result."),
]
MatchArgument = Annotated[
    str, typer.Argument(metavar="MATCH", help="An id from `upcard matches`, such as L1-17.")
]
Games = Annotated[
    list[str] | None,
    typer.Option(
        "--game",
        metavar="GAME",
        help="The game to play, such as 66, 66:target=11 or ./mine.py. May be repeated. "
        "Default: 66 and hurricane.",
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
    str | None,
    typer.Option(
        metavar="TIME",
        help="The time that a bot has for each move, such as 200ms, 1s or 0. Default: 1s.",
    ),
]
Reserve = Annotated[
    str | None,
    typer.Option(
        metavar="TIME",
        help="Extra time for each match. A move that takes longer than --move-time uses some "
        "of it up. Default: 2s.",
    ),
]
Seed = Annotated[
    str | None,
    typer.Option(
        metavar="TEXT",
        help="Any text. The same seed gives the same cards again. Default: new cards each time.",
    ),
]
Name = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="A name to find the league by. Default: league-N."),
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="How many processor cores to play on. Default: all of them."),
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file even if this command did not write it.")
]
Sandbox = Annotated[
    bool,
    typer.Option("--sandbox", help="Keep bots away from your files and the network. Needs Linux."),
]
PythonPackages = Annotated[
    list[str] | None,
    typer.Option(
        "--python-package",
        metavar="SPEC",
        help="A package that sandboxed bots may import, such as scikit-learn==1.5.2. May be "
        "repeated.",
    ),
]
Params = Annotated[
    list[str] | None,
    typer.Option(
        "--param",
        metavar="BOT.KEY=V1,V2",
        help="Set a value that a bot reads with upcard.param, as in mine.depth=3, or compare "
        "several, as in mine.depth=2,3. May be repeated.",
    ),
]
Workers = Annotated[
    bool,
    typer.Option(
        "--workers",
        help="Let `upcard worker` processes play the matches; --jobs then has no effect. Needs "
        "PostgreSQL.",
    ),
]
Tables = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="The most matches that two bots play at the same time. 1 is slow, but times each "
        "move exactly. Default: many for quick bots, few for slow ones.",
    ),
]
