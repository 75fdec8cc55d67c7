"""Who runs a gauntlet: one entry, or one bot under each of its values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from upcard_server.bots.bot import Bot
from upcard_server.bots.params.grid import with_params
from upcard_server.bots.resolve import resolve
from upcard_server.errors import InputError, did_you_mean
from upcard_server.league import schedule
from upcard_server.league.settings import Settings
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Stage


def with_gauntlet(field: Sequence[Bot], settings: Settings) -> tuple[list[Bot], int | None]:
    """The field with its values, and the first position in it of the gauntlet's bot, if any.

    That is given by its name in the field, with or without values, or else as a BOT.
    """
    typed, bots = settings.gauntlet, list(field)
    if typed is None:
        return with_params(bots, settings.params), None
    names = [bot.name for bot in bots]
    has_values = settings.params and typed.startswith(tuple(f"{name}:" for name in names))
    if typed not in names and not has_values:
        found = resolve(typed, settings.origin("gauntlet"))
        if (found.name, found.version) not in ((bot.name, bot.version) for bot in bots):
            bots.append(found)
        typed = found.name
    bots = with_params(bots, settings.params)
    for position, bot in enumerate(bots):
        if typed in (bot.name, bot.family):
            return bots, position
    fix = did_you_mean(typed, (bot.name for bot in bots))
    raise InputError(f"there is no entry {typed[:80]!r} to run the gauntlet. {fix}")


def runners(plan: Plan) -> list[int]:
    """The entries that play all the rest, and not each other. A round robin has none."""
    options = plan.league.options
    if options.gauntlet is None:
        return []
    if options.gauntlet_alone:
        return [options.gauntlet]
    family = plan.entries[options.gauntlet].family
    return [entry.position for entry in plan.entries if entry.family == family]


def stages_for(plan: Plan, rounds: range) -> list[Stage]:
    """These rounds of all the league's pairings, to follow what the plan has so far."""
    everyone, running = range(len(plan.entries)), runners(plan)
    if not running:
        return [schedule.next_stage(plan, everyone, rounds)]
    grown = replace(plan, stages=list(plan.stages))
    for runner in running:
        bots = [bot for bot in everyone if bot == runner or bot not in running]
        grown.stages.append(schedule.next_stage(grown, bots, rounds, runner))
    return grown.stages[len(plan.stages) :]


def opponents_of(plan: Plan, newcomer: int) -> list[int]:
    """The earlier entries that the newest is to play."""
    running = runners(plan)
    if not running:
        return list(range(newcomer))
    return [bot for bot in range(newcomer) if (bot in running) != (newcomer in running)]
