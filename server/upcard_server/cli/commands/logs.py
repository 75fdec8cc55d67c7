"""`upcard logs`: print what a bot printed, sitting by sitting."""

from __future__ import annotations

from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.output import echo
from upcard_server.results.matches import find_logs, match_id
from upcard_server.store.database import Database
from upcard_server.text import count, printable


def logs(
    what: Annotated[
        str | None,
        typer.Argument(metavar="BOT|MATCH", help="A bot's name, or a match's id. Default: all."),
    ] = None,
    league: options.LeagueArgument = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    with Database(db) as database:
        plan, found = find_logs(database, what, league)
        names, silent = plan.names, True
        for log in found:
            ends = dict.fromkeys((log.first_number, log.last_number))
            span = " to ".join(match_id(plan, number) for number in ends)
            seat = "" if log.opponents else f"in seat {log.seat} "
            against = names[log.opponent]
            if log.other_opponents:
                against += f" and {count(log.other_opponents, 'other')}"
            echo(f"== {names[log.bot]}, {seat}against {against} at {log.game} ({span})", "bold")
            print(printable(log.text.rstrip("\n")))
            silent = False
    if silent:
        whose = f" for {what}" if what else ""
        echo(f"Nothing was printed in {plan.league.name}{whose}.", stderr=True)
