"""Runs a league in the foreground: progress, signals, and the standings at the end."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer

from upcard_server.bots.bot import Bot
from upcard_server.cli.options import Format
from upcard_server.cli.output import command, say
from upcard_server.cli.progress import ProgressBar
from upcard_server.cli.standings_view import print_standings
from upcard_server.league.pool import Pool
from upcard_server.league.runner import Runner, Stopped
from upcard_server.league.standings import settle
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.text import count


@contextmanager
def stoppable(plan: Plan, location: str) -> Iterator[threading.Event]:
    """Turns Ctrl-C and SIGTERM into a request to stop, so that no result is cut off halfway."""
    stop, received = threading.Event(), []

    def on_signal(number: int, _frame: object) -> None:
        received.append(number)
        stop.set()

    before = {
        number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stop
    except Stopped:
        resume = command(location, "resume", f"L{plan.league.id}")
        say(f"Stopped. The finished matches are stored; to play the rest: {resume}", stderr=True)
        raise typer.Exit(128 + received[0]) from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def announce(plan: Plan) -> None:
    """Say what is about to be played, and commit to the secret."""
    league = plan.league
    field = f"{count(len(plan.entries), 'bot')}, {count(plan.size, 'match')}"
    say(f"{league.name} (L{league.id}): {field} of {' and '.join(league.games)}", stderr=True)
    say(f"secret's hash {league.secret_hash}", "dim", stderr=True)


def run_league(
    db: Database, location: str, pool: Pool, plan: Plan, bots: Sequence[Bot], form: Format
) -> None:
    """Play what is missing, then print the standings."""
    announce(plan)
    with stoppable(plan, location) as stop, ProgressBar() as bar:
        Runner(db, pool, bots, bar, stop).play(plan)
    table = settle(db, plan)
    say(f"secret        {plan.league.secret.hex()}", "dim", stderr=True)
    print_standings(plan, table, form, location)
    if form is Format.TABLE:
        say(f"\nEvery match: {command(location, 'matches', f'L{plan.league.id}')}")
