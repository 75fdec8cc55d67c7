"""`upcard moves`: one flat row for each move of a league or an export."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from enum import StrEnum
from functools import partial
from typing import Annotated, Any

import typer

from upcard_server.audit.from_file import file_claims
from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import log, print_data, print_table, while_read
from upcard_server.cli.paths import export_path
from upcard_server.dataset.move_rows import MoveRow, move_rows
from upcard_server.dataset.sources import from_database, from_export
from upcard_server.errors import InputError
from upcard_server.games.loading import rules_of
from upcard_server.games.supplying import require_same, supplied
from upcard_server.results.formats import to_compact_json, write_csv
from upcard_server.results.selection import named_filter
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan

Row = dict[str, Any]

_SHOWN = "match", ">deal", ">number", "bot", "hand", "table", "move", ">points", "result"
"""As many columns as a terminal has room for."""


class MovesFormat(StrEnum):
    """Those of every command, and JSON Lines, which can be read a row at a time."""

    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


def moves(
    league: options.LeagueOrExport = None,
    bot: options.BotFilter = None,
    opponent: options.OpponentFilter = None,
    result: options.ResultFilter = None,
    game: Annotated[
        list[str] | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="Keep only the rows of this game. Or give a plug-in game's FILE.py, if this "
            "machine has not had it yet; that keeps all rows.",
        ),
    ] = None,
    turns: Annotated[
        bool, typer.Option("--turns", help="Add each turn in the protocol's JSON, and its deck.")
    ] = False,
    wire: Annotated[
        bool, typer.Option("--wire", help="Add each turn in the protocol's bytes, as base64.")
    ] = False,
    db: options.Db = DEFAULT_DB,
    form: Annotated[
        MovesFormat | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="Default: a table of the main columns, or jsonl with --turns or --wire.",
        ),
    ] = None,
) -> None:
    """For pandas: upcard moves --format csv > moves.csv"""
    form = form or (MovesFormat.JSONL if turns or wire else MovesFormat.TABLE)
    if (turns or wire) and form in (MovesFormat.TABLE, MovesFormat.CSV):
        raise InputError(f"a turn does not fit in --format {form}. Give jsonl or json.")
    files = [typed for typed in game or () if typed.strip().lower().endswith(".py")]
    name, *others = {typed for typed in game or () if typed not in files} or [None]
    if others:
        raise InputError("--game chooses one game. Give it once, or leave it out for all.")
    filter_for = partial(named_filter, game=name, bot=bot, opponent=opponent, result=result)
    with while_read(), ExitStack() as stack:
        if path := export_path(league):
            claims = stack.enter_context(file_claims(path))
            plan = claims.header.plan()
            matches = from_export(path, claims, plan, wanted := filter_for(plan), log)
        else:
            database = stack.enter_context(Database(db))
            plan = load_plan(database, league)
            matches = from_database(database, plan, wanted := filter_for(plan), log)
        require_same(supplied(files), plan.league.specs)
        specs = [spec for spec in plan.league.specs if wanted.game in (None, spec.name)]
        for spec in specs:
            # A game that is missing is reported before the first row is printed.
            rules_of(spec)
        rows = (row for match in matches for row in move_rows(plan, match, turns=turns, wire=wire))
        _print(rows, form)


def _print(rows: Iterable[Row], form: MovesFormat) -> None:
    if form is MovesFormat.TABLE:
        print_table(_SHOWN, ([row[column.lstrip(">")] for column in _SHOWN] for row in rows))
    elif form is MovesFormat.JSONL:
        for row in rows:
            sys.stdout.write(to_compact_json(row) + "\n")
    elif form is MovesFormat.CSV:
        write_csv(sys.stdout, rows, MoveRow._fields, no_gaps=True)
    else:
        print_data(rows, MoveRow._fields, Format.JSON)
