"""The --anchor option of `league`, `standings` and `rate`."""

from __future__ import annotations

from typing import Annotated

import typer

AnchorOption = Annotated[
    str | None,
    typer.Option(
        metavar="BOT=ELO", help="Fix this bot's rating, as in greedy=1500, in place of the mean."
    ),
]
