"""`upcard diff`: put stored turns to NEW and OLD, and show where they disagree."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.blame import BotChanged
from upcard_server.bots.bot import Bot
from upcard_server.bots.params.grid import new_and_old
from upcard_server.bots.params.keys import environment_warnings, param_warnings
from upcard_server.bots.params.parsing import read_params
from upcard_server.bots.process import system
from upcard_server.bots.resolve import resolve, shadowing_warning
from upcard_server.bots.sandbox import require_sandbox, sandboxed
from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import command, log
from upcard_server.cli.signals import stop_on_signals
from upcard_server.cli.views.diff import print_diff
from upcard_server.cli.views.progress import ProgressBar
from upcard_server.errors import InputError
from upcard_server.games.supplying import supplied
from upcard_server.league.entries import default_opponent
from upcard_server.league.settings import read_settings
from upcard_server.limits import check_range
from upcard_server.replay.diff.comparison import MAX_EXAMPLES, MAX_TURNS, Comparison, Reproduce
from upcard_server.replay.diff.questions import Question
from upcard_server.replay.diff.rows import DiffReport
from upcard_server.replay.diff.source import NoTurns, find_source
from upcard_server.store.database import Database, NoDatabase
from upcard_server.text import count

_TICK_SECONDS = 0.1


def diff(
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot with your change.")],
    old: Annotated[
        str | None,
        typer.Argument(
            metavar="OLD",
            help="The bot without it. Leave it out to compare two --param values of NEW.",
        ),
    ] = None,
    league: Annotated[
        str | None,
        typer.Option(
            "--league",
            metavar="LEAGUE",
            help="The league or duel to take the turns from. Default: the latest with a game that "
            "both bots play.",
        ),
    ] = None,
    game: Annotated[
        list[str] | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="Compare at this game, or a plug-in game's file. May be repeated. Default: all "
            "the league's games that both bots play.",
        ),
    ] = None,
    turns: Annotated[
        int,
        typer.Option(
            metavar="N",
            help="The most turns to compare, over all games. A turn with one legal move does not "
            "count.",
        ),
    ] = 2000,
    examples: Annotated[
        int, typer.Option(metavar="N", help="How many disagreements to show in full.")
    ] = 5,
    params: options.Params = None,
    sandbox: options.Sandbox = False,
    python_packages: options.PythonPackages = None,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    """Nothing is stored. To learn whether the change is a gain, use `upcard duel`."""
    check_range("--turns", turns, 1, MAX_TURNS)
    check_range("--examples", examples, 0, MAX_EXAMPLES)
    settings = read_settings(sandbox=sandbox, python_packages=python_packages)
    values = read_params(params)
    if not old and all(len(given) == 1 for given in values.values()):
        raise InputError(
            "OLD is missing. Give the bot to compare with, or two values, as in "
            "--param mine.depth=4,3."
        )
    typed, wanted = [new, old or new], supplied(game)
    found = [resolve(each, Path.cwd()) for each in typed]
    bots = new_and_old(found[0], found[1], values)
    try:
        with Database(db) as database:
            plan, games = find_source(database, league, bots, wanted)
            # As `reproduce` does, so that its answers are these.
            if limits := settings.limits if sandbox else plan.league.options.sandbox:
                require_sandbox(db)
                bots = [sandboxed(bot, limits) for bot in bots]
            comparison = Comparison(database, plan, games, bots, turns)
            if not comparison.turns:
                raise NoTurns(f"{plan.league.name} has no turn with a choice of moves.")
    except (NoDatabase, NoTurns) as error:
        rival = default_opponent(wanted)
        rival = f"{rival}2={rival}" if rival == found[1].name else rival
        flags = [word for each in game or () for word in ("--game", each)]
        play = command(db, "league", typed[1], rival, *flags, "--matches", "20")
        why = error if isinstance(error, NoTurns) else "no matches are stored yet."
        raise InputError(f"{why} For turns to compare on, play some first: {play}") from None

    remarks = [shadowing_warning(each, Path.cwd()) for each in typed]
    remarks += [*environment_warnings(), *param_warnings(bots[0]), *param_warnings(bots[1])]
    for remark in dict.fromkeys(filter(None, remarks)):
        log(remark)
    source = f"{count(comparison.turns, 'turn')} of {plan.league.name} (L{plan.league.id})"
    log(f"Putting {source} to {bots[0].name} and {bots[1].name}{', sandboxed' if limits else ''}.")
    flags = ["--sandbox"] if sandbox else []
    flags += [word for each in python_packages or () for word in ("--python-package", each)]
    reproduce = _commands(db, dict(zip(bots, typed, strict=True)), flags)
    system.adopt_orphans()
    try:
        print_diff(asyncio.run(_run(comparison, examples, reproduce)), form, examples)
    except BotChanged as error:
        raise InputError(f"{error.name} was edited meanwhile. Run the command again.") from None
    finally:
        system.end_descendants()


def _commands(db: str, typed: dict[Bot, str], flags: Sequence[str]) -> Reproduce:
    def reproduce(bot: Bot, turn: Question) -> str:
        place = turn.match, "--deal", str(turn.deal), "--move", str(turn.move)
        values = [word for k, v in bot.params for word in ("--param", f"{bot.family}.{k}={v}")]
        return command(db, "reproduce", *place, "--bot", typed[bot], *values, *flags)

    return reproduce


async def _run(comparison: Comparison, examples: int, reproduce: Reproduce) -> DiffReport:
    with stop_on_signals() as stop, ProgressBar("answers") as bar:
        task = asyncio.create_task(comparison.run(examples, reproduce))
        while not task.done():
            if stop.is_set():
                raise typer.Exit(stop.status)
            bar.progress(comparison.answered, 2 * comparison.size)
            await asyncio.wait([task], timeout=_TICK_SECONDS)
        return task.result()
