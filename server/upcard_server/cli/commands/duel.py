"""`upcard duel`: play mirrored pairs until it is clear whether NEW is better than OLD."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.resolve import shadowing_warning
from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import log
from upcard_server.cli.running import start_league
from upcard_server.errors import InputError
from upcard_server.league.duel import new_duel
from upcard_server.league.settings import read_settings
from upcard_server.ratings.sprt import Hypotheses
from upcard_server.workers.pool import require_workers


def duel(
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot with your change.")],
    old: Annotated[
        str | None,
        typer.Argument(
            metavar="OLD",
            help="The bot to beat. Leave it out to compare two --param values of NEW.",
        ),
    ] = None,
    game: options.Games = None,
    elo0: Annotated[
        float,
        typer.Option(
            metavar="ELO", help="If NEW is stronger by at most this many Elo, say 'not better'."
        ),
    ] = 0,
    elo1: Annotated[
        float,
        typer.Option(
            metavar="ELO", help="If NEW is stronger by at least this many Elo, say 'better'."
        ),
    ] = 20,
    alpha: Annotated[
        float, typer.Option(metavar="P", help="The risk of a wrong 'better' that you accept.")
    ] = 0.05,
    beta: Annotated[
        float, typer.Option(metavar="P", help="The risk of a wrong 'not better' that you accept.")
    ] = 0.05,
    model: Annotated[
        str,
        typer.Option(
            metavar="logistic|normalized",
            help="The scale of --elo0 and --elo1: that of the standings, or fastchess's normalized "
            "Elo.",
        ),
    ] = "logistic",
    matches: Annotated[
        int,
        typer.Option(
            metavar="N",
            help="End undecided after this many matches, over all games. An even number.",
        ),
    ] = 20_000,
    params: options.Params = None,
    move_time: options.MoveTime = None,
    reserve: options.Reserve = None,
    seed: options.Seed = None,
    name: options.Name = None,
    jobs: options.Jobs = None,
    tables: options.Tables = None,
    workers: options.Workers = False,
    sandbox: options.Sandbox = False,
    python_packages: options.PythonPackages = None,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.TABLE,
) -> None:
    settings = read_settings(
        bots=[new, old or new],
        params=params,
        games=game,
        matches=matches,
        move_time=move_time,
        reserve=reserve,
        seed=seed,
        name=name,
        jobs=jobs,
        tables=tables,
        workers=workers,
        sandbox=sandbox,
        python_packages=python_packages,
        decks="mirrored",
        format=form,
    )
    if not old and all(len(values) == 1 for values in settings.params.values()):
        raise InputError(
            "OLD is missing. Give the bot to beat, or two values, as in --param mine.depth=4,3."
        )
    if workers:
        require_workers()
    plan, bots = new_duel(settings, Hypotheses(elo0, elo1, alpha, beta, model.lower()), db)
    for typed in filter(None, (new, old)):
        if remark := shadowing_warning(typed, Path.cwd()):
            log(remark)
    start_league(settings, db, plan, bots)
