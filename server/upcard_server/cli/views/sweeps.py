"""Prints what came of a bot's values."""

from __future__ import annotations

from upcard_server.cli.output import echo
from upcard_server.results.standings import Standings
from upcard_server.results.sweeps import shared_values
from upcard_server.store.leagues import Plan


def print_sweeps(plan: Plan, standings: Standings) -> None:
    """Which value of each bot did best at each game, and the values that were only set."""
    for sweep in standings.sweeps:
        echo(f"\n{sweep.bot} at {sweep.game}: {sweep.verdict()}", "bold")
        echo("\n".join(sweep.reasons()))
    if shared := shared_values(plan.entries):
        echo("".join(f"\n{bot} played with {values}." for bot, values in shared.items()), "dim")
