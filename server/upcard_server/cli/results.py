"""The commands that list what is stored."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format


def standings(
    league: options.LeagueArgument = None,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    """Print a league's standings."""
    from upcard_server.cli.output import say
    from upcard_server.cli.standings_view import print_standings
    from upcard_server.league.standings import standings as current
    from upcard_server.store.database import Database
    from upcard_server.store.leagues import load_plan

    with Database(db) as database:
        plan = load_plan(database, league)
        if form is Format.TABLE:
            started = f"{plan.league.started_at.astimezone():%Y-%m-%d %H:%M}"
            say(f"{plan.league.name} (L{plan.league.id}), started {started}")
        print_standings(plan, current(database, plan), form, db)


def matches(
    league: options.LeagueArgument = None,
    deals: Annotated[bool, typer.Option("--deals", help="Add every deck and move.")] = False,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    """List a league's matches, in schedule order."""
    from upcard_server.cli.output import print_data, print_table
    from upcard_server.league.history import match_row
    from upcard_server.store.database import Database
    from upcard_server.store.leagues import load_plan
    from upcard_server.store.matches import read_matches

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
    from upcard_server.text import printable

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


def leagues(db: options.Db = DEFAULT_DB, form: options.FormatOption = Format.TABLE) -> None:
    """List the stored leagues."""
    from upcard_server.cli.output import print_data, print_table
    from upcard_server.store.database import Database
    from upcard_server.store.leagues import list_leagues

    with Database(db) as database:
        found = list_leagues(database)
    if form is Format.TABLE:
        print_table(
            ["id", "name", "started", "games", ">bots", ">matches"],
            (
                [
                    f"L{item.league.id}",
                    item.league.name,
                    f"{item.league.started_at.astimezone():%Y-%m-%d %H:%M}",
                    ", ".join(item.league.games),
                    item.bots,
                    f"{item.played:,}"
                    + ("" if item.league.finished_at else f" of {item.scheduled:,}"),
                ]
                for item in found
            ),
        )
    else:
        columns = "id name started finished games bots played scheduled secret_hash secret"
        print_data((item.row() for item in found), columns.split(), form)
