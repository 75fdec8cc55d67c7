"""`upcard verify`: check a league's secret, decks, moves and ratings."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.progress import Progress

from upcard_server.audit.verify import Report, verify_database, verify_file
from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.output import command, console, echo
from upcard_server.cli.paths import export_path
from upcard_server.errors import InputError
from upcard_server.games.supplying import supplied
from upcard_server.store.database import Database


def verify(
    league: options.LeagueOrExport = None,
    published: Annotated[
        str | None,
        typer.Option(
            "--hash", metavar="HEX", help="The secret's hash, as the host published it before play."
        ),
    ] = None,
    game: options.GameFiles = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    if published is not None:
        published = published.strip()
        if not re.fullmatch("[0-9a-fA-F]{64}", published):
            raise InputError("--hash takes all 64 hex digits that were published at the start.")

    path, given = export_path(league), supplied(game)
    with _progress() as progress:
        if path:
            report = verify_file(path, published, progress, given)
        else:
            with Database(db) as database:
                report = verify_database(database, league, published, progress, given)
    _print_report(report, db, published)
    if not report.passed:
        raise typer.Exit(1)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    terminal = console(stderr=True)
    if not terminal.is_interactive:
        yield lambda done, total: None
        return
    with Progress(console=terminal, transient=True) as bar:
        task = bar.add_task("Verifying", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print_report(report: Report, db: str, published: str | None) -> None:
    def line(text: str, style: str | None = None) -> None:
        # A name with a line break in it could pass for a verdict.
        echo("".join(c if c.isprintable() else ascii(c)[1:-1] for c in text), style)

    if report.league:
        line(f"League {report.league}: {report.name}")
    for rules in report.rules:
        line(f"Rules of {rules}")
    for step in report.steps:
        if step.failures:
            line(f"FAILED   {step.name}", "red")
        else:
            line(f"{'passed' if step.done else 'skipped':8} {step.name}: {step.note}")
        for problem in step.problems:
            line(f"  {problem}")
        if step.failures > len(step.problems):
            line(f"  and {step.failures - len(step.problems):,} more")
    if report.unplayed is not None:
        resume = command(db, "resume", report.league)
        line(f"Not verified. Let the league end, or if it was stopped: {resume}")
    elif not report.passed:
        line("Not verified.")
    elif report.abandoned:
        line("Verified as far as it goes: the league was abandoned, so any match may be missing.")
    elif published:
        line("Verified.")
    else:
        line("Verified. Add --hash to hold the secret to the hash published at the start.")
