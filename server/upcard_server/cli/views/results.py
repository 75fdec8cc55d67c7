"""Prints a competition's results for its host to read."""

from __future__ import annotations

import math
from collections.abc import Sequence

from upcard_server.cli.output import echo, print_table
from upcard_server.competition.results import HostResult

_PROBLEM_WIDTH = 80


def print_results(rows: Sequence[HostResult], *, finished: bool) -> None:
    """The overall places if there are several games, a table for each game, then the problems."""
    echo("The final is over." if finished else "Not final: these places are the ladder's so far.")
    games = list(dict.fromkeys(row.game for row in rows))
    if len(games) > 1:
        _print_overall(rows, games)
    for game in games:
        echo(f"\n{game}", "bold")
        print_table(
            [">place", "entrant", "status", ">version", ">Elo", ">95% interval", ">forfeits"],
            (_cells(row) for row in rows if row.game == game),
        )
    if problems := {row.entrant: row.problem for row in rows if row.problem}:
        echo("\nLatest submissions that failed", "bold")
        for entrant, problem in problems.items():
            echo(f"{entrant}: {problem.splitlines()[0][:_PROBLEM_WIDTH]}")


def _print_overall(rows: Sequence[HostResult], games: Sequence[str]) -> None:
    places = {(row.entrant, row.game): row.place or "-" for row in rows}
    overall = {row.entrant: row.overall_place for row in rows if row.overall_place}
    if overall:
        echo("\noverall", "bold")
        print_table(
            [">place", "entrant", *(f">in {game}" for game in games)],
            (
                [place, entrant, *(places[entrant, game] for game in games)]
                for entrant, place in sorted(overall.items(), key=lambda item: item[::-1])
            ),
        )


def _cells(row: HostResult) -> list[object]:
    who: list[object] = ["house" if row.house else row.place or "-", row.entrant, row.status]
    if row.elo is None or row.low is None or row.high is None:
        return [*who, row.version or "", "", "", ""]
    interval = (
        "anchor" if row.low == row.high else f"{math.floor(row.low)} to {math.ceil(row.high)}"
    )
    return [*who, row.version, f"{row.elo:.1f}", interval, row.forfeits]
