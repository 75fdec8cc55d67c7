"""`upcard games`: list the games, or some games' options."""

from __future__ import annotations

from typing import Annotated

import typer

from upcard.games.options import OptionRow, describe_options
from upcard_server.cli import options
from upcard_server.cli.options import Format
from upcard_server.cli.output import echo, print_data, print_table
from upcard_server.games.listing import GameRow, length_in_words, list_games
from upcard_server.games.loading import rules_of
from upcard_server.games.naming import named_games


def games(
    named: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="GAME", help="A game to describe, such as 66, 66:target=11 or mine.py."
        ),
    ] = None,
    form: options.FormatOption = Format.TABLE,
) -> None:
    if named:
        specs = named_games(named)
        _print_options({spec.name: describe_options(rules_of(spec)) for spec in specs}, form)
    else:
        _print_games(list_games(), form)


def _print_games(rows: list[GameRow], form: Format) -> None:
    if form is not Format.TABLE:
        print_data((row._asdict() for row in rows), GameRow._fields, form)
        return
    print_table(["game", "from", "a match"], ([r.game, _source(r), _match(r)] for r in rows))
    for row in rows:
        if row.problem:
            echo(f"\n{row.problem}\nRepair or uninstall the package {row.package}.")
    echo(f"\nFor a game's options: upcard games {rows[0].game}")


def _source(row: GameRow) -> str:
    return f"{row.package} {row.version}" if row.package else "built in"


def _match(row: GameRow) -> str:
    return length_in_words(row.target, row.deals) if row.deals else "broken"


def _print_options(described: dict[str, list[OptionRow]], form: Format) -> None:
    if form is not Format.TABLE:
        data = ({"game": game, **row._asdict()} for game in described for row in described[game])
        print_data(data, ["game", *OptionRow._fields], form)
        return
    for game, rows in described.items():
        echo(game, "bold")
        print_table(
            ["option", "value", "may be", "meaning"],
            ([row.name, _value(row), row.allowed, row.meaning] for row in rows),
        )
        echo()
    echo("To change options, write GAME:OPTION=VALUE,OPTION=VALUE wherever a game is named.")


def _value(row: OptionRow) -> str:
    return row.value if row.base_value is None else f"{row.value} (usually {row.base_value})"
