"""`upcard check`: test a bot against the protocol, and say what to fix."""

from __future__ import annotations

from dataclasses import asdict, fields, replace
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from upcard.games.base import GameError
from upcard_server.bots.bundle import as_submitted
from upcard_server.bots.games import require_games
from upcard_server.bots.params.grid import with_params
from upcard_server.bots.params.keys import environment_warnings, param_warnings
from upcard_server.bots.prepare import is_ready
from upcard_server.bots.resolve import resolve, shadowing_warning
from upcard_server.bots.sandbox import require_sandbox, sandboxed
from upcard_server.check.default_games import default_games
from upcard_server.check.step import CheckStep
from upcard_server.cli import options
from upcard_server.cli.options import Format
from upcard_server.cli.output import echo, print_data
from upcard_server.cli.views.bot_files import print_remarks
from upcard_server.games.naming import named_games
from upcard_server.league.settings import read_settings
from upcard_server.referee.game_fault import GameFault
from upcard_server.text import count
from upcard_server.workers.jobs import CheckJob
from upcard_server.workers.local_pool import run_one

_OUTCOMES = {True: ("passed", None), False: ("FAILED", "red"), None: ("skipped", "dim")}
_MARGIN = 9
_NAME_WIDTH = 34


def check(
    bot: options.BotArgument,
    game: Annotated[
        list[str] | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="The game to test it at. May be repeated. Default: the games in its bot.toml, or "
            "66 and hurricane.",
        ),
    ] = None,
    params: options.Params = None,
    move_time: options.MoveTime = None,
    reserve: options.Reserve = None,
    sandbox: options.Sandbox = False,
    python_packages: options.PythonPackages = None,
    form: options.FormatOption = Format.TABLE,
) -> None:
    settings = read_settings(
        params=params,
        move_time=move_time,
        reserve=reserve,
        sandbox=sandbox,
        python_packages=python_packages,
    )
    found = resolve(bot, Path.cwd())
    if sandbox:
        require_sandbox()
        found = sandboxed(found, settings.limits)
    games = named_games(game or default_games(found), "--game")
    require_games(found, games)
    tuned = with_params([found], settings.params)
    if remark := shadowing_warning(bot, Path.cwd()):
        echo(remark, stderr=True)
    for warning in (*environment_warnings(), *param_warnings(tuned[0])):
        echo(warning, "yellow", stderr=True)
    print_remarks(found)
    found = as_submitted(found)
    if found.build and not is_ready(found):
        echo(f"Building {found.name} ...", stderr=True)
    rows: list[dict[str, object]] = []
    for each in tuned:
        if rows and form is Format.TABLE:
            echo()
        entry = replace(found, name=each.name, params=each.params)
        steps = _run(CheckJob(entry, games, settings.move_time_ms, settings.reserve_ms), form)
        rows += [({"bot": each.name} if tuned[1:] else {}) | asdict(step) for step in steps]
    if form is not Format.TABLE:
        columns = [field.name for field in fields(CheckStep)]
        print_data(rows, ["bot", *columns] if tuned[1:] else columns, form)
    if any(row["passed"] is False for row in rows):
        raise typer.Exit(1)


def _run(job: CheckJob, form: Format) -> list[CheckStep]:
    """Check one bot. For people, print each step as it ends, and then the verdict."""
    found, steps = job.bot, []
    if form is Format.TABLE:
        echo(f"Checking {found.name}, with the hash {found.version[:12]}.", "dim")
    for event in run_one(job):
        if isinstance(event, GameFault):
            raise GameError(f"{event}\nThat is no fault of {found.name}'s. Tell the game's author.")
        if isinstance(event, CheckStep):
            steps.append(event)
            if form is Format.TABLE:
                echo(_lines(event), _OUTCOMES[event.passed][1])
    if form is not Format.TABLE:
        return steps
    if failures := sum(step.passed is False for step in steps):
        echo(f"\n{found.name} failed {count(failures, 'step')}.", "bold")
    elif skipped := sum(step.passed is None for step in steps):
        echo(f"\n{found.name} passed {len(steps) - skipped} steps; {skipped} skipped.", "bold")
    else:
        echo(f"\n{found.name} passed all {len(steps)} steps.", "bold")
    return steps


def _lines(step: CheckStep) -> str:
    first, *rest = step.detail.split("\n")
    head = f"{_OUTCOMES[step.passed][0]:<{_MARGIN}}{step.name:<{_NAME_WIDTH - 1}} {first}"
    below = [*rest, f"Fix: {step.fix}"] if step.fix else rest
    return "\n".join([head, *(indent(line, " " * _MARGIN) for line in below)])
