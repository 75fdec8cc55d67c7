"""`upcard replay`: print a match move by move, and any forfeit's evidence."""

from __future__ import annotations

from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.views.replay import next_command, replay_lines
from upcard_server.games.supplying import require_same, supplied
from upcard_server.results.matches import find_match, find_seat
from upcard_server.store.database import Database
from upcard_server.store.matches import read_notes
from upcard_server.text import printable


def replay(
    match: options.MatchArgument,
    seat: Annotated[
        str | None,
        typer.Option(metavar="0|1|BOT", help="Show only what this seat, or this bot, knew."),
    ] = None,
    deal: Annotated[int | None, typer.Option(metavar="N", help="Show only this deal.")] = None,
    game: options.GameFiles = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    with Database(db) as database:
        plan, found = find_match(database, match)
        require_same(supplied(game), plan.league.specs)
        notes = read_notes(database, plan.league.id, found.record.number)
    onlooker = None if seat is None else find_seat(plan, found, seat)
    told = replay_lines(plan, found, onlooker, deal, notes)
    lines = [*told, *next_command(plan, found, onlooker, db)]
    print(printable("\n".join(lines)))
