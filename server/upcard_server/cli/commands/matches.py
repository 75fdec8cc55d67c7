"""`upcard matches`: list a league's matches, in schedule order."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import print_data, print_table, while_read
from upcard_server.results.matches import match_detail, match_row, match_times
from upcard_server.results.matches_csv import RATING_COLUMNS, RatingCells
from upcard_server.results.rows import Match, MatchDetail, MatchTimes
from upcard_server.results.selection import chosen_matches, named_filter
from upcard_server.results.visibility import Audience
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, load_plan
from upcard_server.store.matches import PlayedMatch
from upcard_server.text import printable, score_text


def matches(
    league: options.LeagueArgument = None,
    bot: options.BotFilter = None,
    opponent: options.OpponentFilter = None,
    result: options.ResultFilter = None,
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="Keep only the rows of this game.")
    ] = None,
    deals: Annotated[bool, typer.Option("--deals", help="Add every deck and move.")] = False,
    times: Annotated[bool, typer.Option("--times", help="Add each seat's thinking times.")] = False,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    with while_read(), Database(db) as database:
        plan = load_plan(database, league)
        wanted = named_filter(plan, game=game, bot=bot, opponent=opponent, result=result)
        stored = chosen_matches(database, plan, wanted)
        if form is not Format.TABLE:
            model, row = (MatchDetail, match_detail) if deals else (Match, match_row)
            cells = RatingCells(database, plan) if form is Format.CSV else None
            columns = [*model.model_fields, *(RATING_COLUMNS if cells else ())]
            rows = (
                vars(row(plan, match, Audience.OWNER))
                | (cells.of(match) if cells else {})
                | (vars(match_times(plan, match)) if times else {})
                for match in stored
            )
            print_data(rows, [*columns, *(MatchTimes.model_fields if times else ())], form)
        elif deals:
            for match in stored:
                timed = match_times(plan, match) if times else None
                _print_deals(match_detail(plan, match, Audience.OWNER), timed)
        else:
            _print_results(plan, stored, times)


def _print_results(plan: Plan, stored: Iterable[PlayedMatch], times: bool) -> None:
    def line(match: PlayedMatch) -> list[object]:
        *cells, forfeit = _cells(match_row(plan, match, Audience.OWNER))
        return [*cells, *(_time_cells(match_times(plan, match)) if times else ()), forfeit]

    columns = ["id", "game", "seat 0", "seat 1", ">score", "winner", ">moves"]
    timed = [">mean ms 0", ">mean ms 1", ">slowest 0", ">slowest 1"] if times else []
    print_table([*columns, *timed, "forfeit"], map(line, stored))


def _time_cells(times: MatchTimes) -> list[str]:
    return ["-" if ms is None else f"{ms:.2f}" for ms in (*times.mean_ms, *times.slowest_ms)]


def _cells(row: Match) -> list[object]:
    forfeit = f"{row.forfeit.bot}: {row.forfeit.reason}" if row.forfeit else ""
    score = score_text(row.score)
    return [row.id, row.game, *row.bots, score, row.winner or "(drawn)", row.moves, forfeit]


def _print_deals(row: MatchDetail, times: MatchTimes | None) -> None:
    lines = ["{}  {}  {} vs {}  {}  winner {}  {} moves  {}".format(*_cells(row)).rstrip()]
    if times:
        lines.append("  ms a move: mean {} and {}, slowest {} and {}".format(*_time_cells(times)))
    for number, deal in enumerate(row.deals or (), 1):
        lines += [
            f"  deal {number}: dealt by seat {deal.dealer}, {score_text(deal.points)}",
            "    deck   " + " ".join(deal.deck),
            "    moves  " + ", ".join(f"{move.seat}:{move.move}" for move in deal.moves),
        ]
    print(printable("\n".join(lines)))
