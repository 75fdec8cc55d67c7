"""`upcard matches`: list a league's matches, in schedule order."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import print_data, print_table
from upcard_server.results.matches import match_row
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan
from upcard_server.store.matches import read_matches
from upcard_server.text import printable


def matches(
    league: options.LeagueArgument = None,
    deals: Annotated[bool, typer.Option("--deals", help="Add every deck and move.")] = False,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    with Database(db) as database:
        plan = load_plan(database, league)
        rows = (match_row(plan, match, deals) for match in read_matches(database, plan.league.id))
        if form is not Format.TABLE:
            columns = ["id", "game", "bots", "winner", "score", "moves", "forfeit"]
            print_data(rows, [*columns, "deals"] if deals else columns, form)
        elif deals:
            _print_deals(rows)
        else:
            columns = ["id", "game", "seat 0", "seat 1", ">score", "winner", ">moves", "forfeit"]
            print_table(columns, map(_cells, rows))


def _cells(row: dict[str, Any]) -> list[object]:
    forfeit = row["forfeit"] and f"{row['forfeit']['bot']}: {row['forfeit']['reason']}"
    score = "-".join(map(str, row["score"]))
    winner = row["winner"] or "(drawn)"
    return [row["id"], row["game"], *row["bots"], score, winner, row["moves"], forfeit or ""]


def _print_deals(rows: Iterable[dict[str, Any]]) -> None:
    for row in rows:
        lines = ["{}  {}  {} vs {}  {}  winner {}  {} moves  {}".format(*_cells(row)).rstrip()]
        for number, deal in enumerate(row["deals"], 1):
            lines += [
                "  deal {}: dealt by seat {}, {}-{}".format(
                    number, deal["dealer"], *deal["points"]
                ),
                "    deck   " + " ".join(deal["deck"]),
                "    moves  " + ", ".join(f"{m['seat']}:{m['move']}" for m in deal["moves"]),
            ]
        print(printable("\n".join(lines)))
