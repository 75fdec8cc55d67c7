"""Runs a league in the foreground: progress, signals, and the standings at the end."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import typer

from upcard_server.bots.bot import Bot
from upcard_server.bots.bundle import pack
from upcard_server.cli.options import Format
from upcard_server.cli.output import command, console, echo
from upcard_server.cli.signals import stop_on_signals
from upcard_server.cli.views.precision import print_ending, print_next_stage, print_one_sided
from upcard_server.cli.views.progress import ProgressBar
from upcard_server.cli.views.standings import print_standings
from upcard_server.errors import InputError
from upcard_server.league.precision import Precision
from upcard_server.league.runner import Runner, Stopped
from upcard_server.results.standings import finalize, standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, extend_league, load_plan
from upcard_server.text import count
from upcard_server.workers.pool import Pool, open_pool


@contextmanager
def stoppable(plan: Plan, location: str) -> Iterator[threading.Event]:
    """Lets a signal stop play, and then says how to go on."""
    resume = command(location, "resume", f"L{plan.league.id}")

    def farewell() -> None:
        # After SIGHUP there may be no terminal to write to.
        with suppress(OSError):
            echo(f"Stopped. What is stored is safe; to play the rest: {resume}", stderr=True)

    def last_words() -> None:
        console(stderr=True).show_cursor()
        farewell()

    with stop_on_signals(last_words) as stop:
        try:
            yield stop
        except Stopped:
            farewell()
            raise typer.Exit(stop.status) from None


def announce(plan: Plan) -> None:
    """Say what is about to be played, and commit to the secret."""
    league = plan.league
    field = f"{count(len(plan.entries), 'bot')}, {count(plan.size, 'match')}"
    echo(f"{league.name} (L{league.id}): {field} of {' and '.join(league.games)}", stderr=True)
    echo(f"secret's hash {league.secret_hash}", "dim", stderr=True)


def remote_pool(db: Database, bots: Sequence[Bot | None]) -> Pool:
    """The database's workers, once it is clear that these bots can be sent to them."""
    for bot in bots:
        if bot and bot.folder is None and bot.problem is None:
            pack(bot)
    return open_pool(db, 0, remote=True, log=lambda words: echo(words, stderr=True))


def run_league(
    db: Database, location: str, pool: Pool, plan: Plan, bots: Sequence[Bot | None], form: Format
) -> None:
    """Play what is missing, and on to any precision asked for. Then print the standings."""
    announce(plan)
    with stoppable(plan, location) as stop, ProgressBar() as bar:
        runner = Runner(db, pool, bots, bar, stop)
        runner.play(plan)
        if goal := Precision.of(plan):
            _play_to_precision(db, runner, plan, goal)
    table = finalize(db, plan)
    # Another command may have added matches meanwhile, and then the secret must wait for those.
    plan = load_plan(db, f"L{plan.league.id}")
    if plan.league.finished_at:
        echo(f"secret        {plan.league.secret.hex()}", "dim", stderr=True)
    print_standings(plan, table, form, location)
    if form is Format.TABLE:
        echo(f"\nEvery match: {command(location, 'matches', f'L{plan.league.id}')}")


def _play_to_precision(db: Database, runner: Runner, plan: Plan, goal: Precision) -> None:
    explained = False
    while True:
        table = standings(db, plan)
        if table.played != plan.size:
            raise InputError(f"another command is carrying {plan.league.name} on. Let it finish.")
        stage = goal.next_stage(plan, table)
        if stage is None:
            print_ending(goal, plan, table)
            return
        # The league in hand is kept, since `resume --tables` changes it for this run only.
        plan = replace(plan, stages=[*plan.stages, stage])
        extend_league(db, plan, [stage])
        print_next_stage(goal, plan, table)
        explained = explained or print_one_sided(table)
        runner.play(plan)
