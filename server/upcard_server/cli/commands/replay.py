"""`upcard replay`: print a match move by move, and any forfeit's evidence."""

from __future__ import annotations

from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.output import console
from upcard_server.cli.views.replay import next_command, replay_lines
from upcard_server.cli.views.side_by_side import side_by_side_lines
from upcard_server.errors import InputError
from upcard_server.games.supplying import require_same, supplied
from upcard_server.replay.side_by_side import mirrored_match, side_by_side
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
    mirror: Annotated[
        bool,
        typer.Option(
            "--mirror",
            help="Show a deal beside the same cards played with the seats swapped, from the first "
            "move that differs.",
        ),
    ] = False,
    game: options.GameFiles = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    if mirror and seat is not None:
        raise InputError("--mirror shows all cards, so it takes no --seat. Give one of the two.")
    with Database(db) as database:
        plan, found = find_match(database, match)
        require_same(supplied(game), plan.league.specs)
        if mirror:
            pair = side_by_side(
                plan,
                found,
                mirrored_match(database, plan, found),
                deal,
                lambda each: read_notes(database, plan.league.id, each.record.number),
            )
            print(printable("\n".join(side_by_side_lines(plan, pair, console().width))))
            return
        notes = read_notes(database, plan.league.id, found.record.number)
    onlooker = None if seat is None else find_seat(plan, found, seat)
    told = replay_lines(plan, found, onlooker, deal, notes)
    lines = [*told, *next_command(plan, found, onlooker, db)]
    print(printable("\n".join(lines)))
