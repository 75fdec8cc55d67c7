"""Runs a league in the foreground: progress, signals, and the standings at the end."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import typer

from upcard.games.base import GameError
from upcard_server.bots.bot import Bot
from upcard_server.bots.discover import Field
from upcard_server.bots.games import game_warnings, is_shipped
from upcard_server.bots.params.keys import environment_warnings, param_warnings
from upcard_server.bots.remarks import script_warnings
from upcard_server.cli.options import Format
from upcard_server.cli.output import command, console, echo, log
from upcard_server.cli.signals import stop_on_signals
from upcard_server.cli.views.duel import print_answer
from upcard_server.cli.views.intake import print_intakes
from upcard_server.cli.views.precision import StagePrinter, print_ending
from upcard_server.cli.views.progress import DuelBar, ProgressBar
from upcard_server.cli.views.standings import print_standings
from upcard_server.league.duel import Duel
from upcard_server.league.duel_report import report
from upcard_server.league.precision import Precision, ToPrecision
from upcard_server.league.runner import play
from upcard_server.league.settings import Settings
from upcard_server.referee.clock import short_clock_warning
from upcard_server.results.standings import final_standings
from upcard_server.results.visibility import public_secret, why_withheld
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, create_league, plan_by_id
from upcard_server.store.playing import playing
from upcard_server.text import count
from upcard_server.workers.dispatcher import Stopped
from upcard_server.workers.local_pool import LocalPool, checked_jobs
from upcard_server.workers.pool import Pool, open_pool


def start_league(
    settings: Settings, location: str, plan: Plan, bots: Sequence[Bot], field: Field | None = None
) -> None:
    """Store a new league or duel, and play it. `field` says where its bots came from."""
    if field:
        print_intakes(field)
    with (
        Database(location, create=True) as db,
        open_pool(db, checked_jobs(settings.jobs), settings.workers, log, bots) as pool,
    ):
        create_league(db, plan)
        run_league(db, location, pool, plan, bots, settings.format)


def run_league(
    db: Database, location: str, pool: Pool, plan: Plan, bots: Sequence[Bot | None], form: Format
) -> None:
    """Play what a league or a duel is missing, and print its result."""
    league, goal = plan.league, Precision.of(plan)
    duel = Duel(db, plan) if league.options.duel else None
    what = f"{count(len(plan.entries), 'bot')}, {count(plan.size, 'match')}"
    what += f" of {' and '.join(league.games)}, on {league.options.decks} decks"
    if duel:
        what = f"{' against '.join(plan.names)}, for at most {count(duel.cap, 'match')}"
    echo(f"{league.name} (L{league.id}): {what}", stderr=True)
    echo(f"secret's hash {league.secret_hash}", "dim", stderr=True)
    if warning := short_clock_warning(
        move_time_ms=league.move_time_ms, reserve_ms=league.reserve_ms
    ):
        echo(warning, "yellow", stderr=True)
    for game in league.games:
        if sum(game in entry.games for entry in plan.entries) < 2:
            echo(f"Fewer than two of these bots play {game}, so it has no matches.", "yellow", True)
    warnings = [*environment_warnings()]
    for bot in {(b.family, b.version): replace(b, name=b.family) for b in bots if b}.values():
        warnings += [] if is_shipped(bot) else game_warnings(bot, league.specs)
        warnings += script_warnings(bot, sent=not isinstance(pool, LocalPool))
        warnings += param_warnings(bot)
    for warning in warnings:
        echo(warning, "yellow", stderr=True)

    growth = ToPrecision(db, plan, goal, StagePrinter()) if goal else duel
    with playing(db, league.id):
        with _stoppable(plan, location) as stop, DuelBar(duel) if duel else ProgressBar() as bar:
            dropped = play(db, pool, plan, bots, growth, bar, stop)
        standings = final_standings(db, plan)
    if dropped.total:
        print_standings(db, plan, standings, form, location, resumable=False)
        close = command(location, "abandon", f"L{league.id}")
        raise GameError(
            f"{dropped.first}\n{dropped.tally}\n"
            "Resuming would meet the same fault. Mend the game and start a new "
            f"{'duel' if duel else 'league'}, or close this one as it stands: {close}"
        )
    if goal:
        print_ending(goal, plan, standings)
    # Another command may have added matches meanwhile, and then the secret must wait for those.
    plan = plan_by_id(db, league.id)
    secret = public_secret(db, plan.league) or f"withheld: {why_withheld(db, plan.league)}"
    echo(f"secret        {secret}", "dim", stderr=True)
    if duel:
        forfeits = sum(group.matches for group in standings.forfeits)
        print_answer(report(db, duel), forfeits, form, location)
        return
    print_standings(db, plan, standings, form, location)
    if form is Format.TABLE:
        echo(f"\nEvery match: {command(location, 'matches', f'L{league.id}')}")


@contextmanager
def _stoppable(plan: Plan, location: str) -> Iterator[threading.Event]:
    """Lets a signal stop play, and then says how to go on."""
    resume = command(location, "resume", f"L{plan.league.id}")
    farewell = f"Stopped. What is stored is safe; to play the rest: {resume}"

    def last_words() -> None:
        console(stderr=True).show_cursor()
        log(farewell)

    with stop_on_signals(last_words) as stop:
        try:
            yield stop
        except Stopped:
            log(farewell)
            raise typer.Exit(stop.status) from None
