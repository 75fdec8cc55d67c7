"""Gets a stored league or duel ready to go on, or closes it for good."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.bots.discover import resolve_field
from upcard_server.errors import InputError
from upcard_server.league.duel import Duel
from upcard_server.league.entries import reopen
from upcard_server.results.standings import Standings, finalize
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, abandon_league


def prepare_resume(
    db: Database, plan: Plan, add: Sequence[str], tables: int | None
) -> list[Bot | None]:
    """Enter the bots to `add`, and find those that have yet to play. `tables` is for this run."""
    league = plan.league
    if league.options.competition:
        raise InputError(
            f"{league.name} is part of a competition. "
            "`upcard serve --competition FILE` carries it on."
        )
    if league.abandoned:
        raise InputError(f"{league.name} was abandoned, and cannot go on. Start a new league.")
    if league.options.duel and add:
        raise InputError(f"{league.name} is a duel, which takes no --add. Start a new duel.")
    if tables:
        league.options = league.options.model_copy(update={"tables": tables})
    may_grow = league.options.precision is not None
    if league.options.duel:
        may_grow = Duel(db, plan).next_stage(Counter()) is not None
    return reopen(db, plan, resolve_field(add, Path.cwd(), league.games), may_grow)


def abandon(db: Database, plan: Plan) -> Standings:
    """Close an unfinished league with the matches that it has, and give its standings."""
    league = plan.league
    if league.options.competition:
        raise InputError(
            f"{league.name} is part of a competition. If one bot holds it up, "
            "`upcard host disqualify ENTRANT` lets the others finish."
        )
    if league.finished_at and not league.abandoned:
        raise InputError(f"{league.name} has finished. `upcard leagues` shows which have not.")
    abandon_league(db, league.id)
    return finalize(db, plan)
