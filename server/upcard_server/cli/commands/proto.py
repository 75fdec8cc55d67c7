"""`upcard proto`: write the protocol's .proto files, for a bot in any language."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.starters import write_protocol
from upcard_server.cli import options
from upcard_server.cli.paths import with_home
from upcard_server.text import printable


def proto(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write them in.")] = Path(
        "proto"
    ),
    force: options.Force = False,
) -> None:
    print(printable("\n".join(map(str, write_protocol(with_home(out), force=force)))))
