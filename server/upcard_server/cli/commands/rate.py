"""`upcard rate`: print standings for results that were played elsewhere."""

from __future__ import annotations

from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.anchor_option import AnchorOption
from upcard_server.cli.options import Format
from upcard_server.cli.output import echo, print_data
from upcard_server.cli.views.standings import print_ratings
from upcard_server.results.anchors import NamedAnchor
from upcard_server.results.csv_import import read_results
from upcard_server.results.rows import Standing

_MAX_REMARKS = 10


def rate(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="A CSV with the columns first, second and first_score (1, 0.5 or 0); - for stdin.",
        ),
    ],
    anchor: AnchorOption = None,
    form: options.FormatOption = Format.TABLE,
    encoding: options.Encoding = None,
) -> None:
    named = None if anchor is None else NamedAnchor.parse(anchor)
    outside = read_results(file, encoding)
    standings = outside.standings(named)
    for other, name in list(outside.respelled.items())[:_MAX_REMARKS]:
        echo(f'"{other}" is counted as "{name}". If they are two players, rename one.', stderr=True)
    if len(outside.respelled) > _MAX_REMARKS:
        echo(f"The same goes for {len(outside.respelled) - _MAX_REMARKS:,} more.", stderr=True)
    if form is Format.TABLE:
        print_ratings(standings, clusters="results")
    else:
        print_data(standings.rows(), Standing.model_fields, form)
