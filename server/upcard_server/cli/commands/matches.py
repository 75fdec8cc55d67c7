"""`upcard matches`: list a league's matches, in schedule order."""

from __future__ import annotations

from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import print_data, print_table
from upcard_server.results.matches import match_detail, match_row
from upcard_server.results.matches_csv import RATING_COLUMNS, RatingCells
from upcard_server.results.rows import Match, MatchDetail
from upcard_server.results.visibility import Audience
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan
from upcard_server.store.matches import read_matches
from upcard_server.text import printable, score_text


def matches(
    league: options.LeagueArgument = None,
    deals: Annotated[bool, typer.Option("--deals", help="Add every deck and move.")] = False,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    with Database(db) as database:
        plan = load_plan(database, league)
        stored = read_matches(database, plan.league.id)
        if form is not Format.TABLE:
            model, row = (MatchDetail, match_detail) if deals else (Match, match_row)
            if form is Format.CSV:
                cells = RatingCells(database, plan)
                rows = (vars(row(plan, m, Audience.OWNER)) | cells.of(m) for m in stored)
                print_data(rows, [*model.model_fields, *RATING_COLUMNS], form)
            else:
                print_data((row(plan, m, Audience.OWNER) for m in stored), model.model_fields, form)
        elif deals:
            for match in stored:
                _print_deals(match_detail(plan, match, Audience.OWNER))
        else:
            columns = ["id", "game", "seat 0", "seat 1", ">score", "winner", ">moves", "forfeit"]
            print_table(columns, (_cells(match_row(plan, m, Audience.OWNER)) for m in stored))


def _cells(row: Match) -> list[object]:
    forfeit = f"{row.forfeit.bot}: {row.forfeit.reason}" if row.forfeit else ""
    score = score_text(row.score)
    return [row.id, row.game, *row.bots, score, row.winner or "(drawn)", row.moves, forfeit]


def _print_deals(row: MatchDetail) -> None:
    lines = ["{}  {}  {} vs {}  {}  winner {}  {} moves  {}".format(*_cells(row)).rstrip()]
    for number, deal in enumerate(row.deals or (), 1):
        lines += [
            f"  deal {number}: dealt by seat {deal.dealer}, {score_text(deal.points)}",
            "    deck   " + " ".join(deal.deck),
            "    moves  " + ", ".join(f"{move.seat}:{move.move}" for move in deal.moves),
        ]
    print(printable("\n".join(lines)))
