"""The command that gets the sandbox ready for each language."""

from __future__ import annotations

from typing import Annotated

import typer

from upcard_server.errors import InputError, did_you_mean


def sandbox(
    lang: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LANGUAGE",
            help="python, go, typescript, java or rust; may be repeated. Default: all.",
        ),
    ] = None,
) -> None:
    """Check the sandbox, and fetch the packages that builds in it may use."""
    from concurrent.futures import ThreadPoolExecutor

    from upcard_server.bots.sandbox import require_sandbox
    from upcard_server.bots.sandbox.warm import obstacle
    from upcard_server.bots.starters import LANGUAGES
    from upcard_server.cli.output import say

    languages = list(dict.fromkeys(name.lower() for name in lang or LANGUAGES))
    for name in languages:
        if name not in LANGUAGES:
            nearest = did_you_mean(name, LANGUAGES)
            raise InputError(f'--lang: there is no starter for "{name[:40]}". {nearest}')
    require_sandbox()
    say("The sandbox works. Building the starters; the first time takes a few minutes.")
    ready = True
    with ThreadPoolExecutor(len(languages)) as threads:
        for name, problem in zip(languages, threads.map(obstacle, languages), strict=True):
            ready = ready and not problem
            say(f"{name}: not ready: {problem}" if problem else f"{name}: ready")
    if not ready:
        raise typer.Exit(1)
