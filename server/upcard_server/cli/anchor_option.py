"""The --anchor option of `league`, `standings` and `rate`."""

from __future__ import annotations

from typing import Annotated

import typer

AnchorOption = Annotated[
    str | None,
    typer.Option(
        metavar="BOT=ELO",
        help="Give one bot this rating, as in greedy=1500, and rate the others from it. "
        "Default: the ratings' mean is 1500.",
    ),
]
