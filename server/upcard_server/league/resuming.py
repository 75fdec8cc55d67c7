"""Gets a stored league or duel ready to go on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.bots.discover import resolve_field
from upcard_server.errors import InputError
from upcard_server.league.duel import Duel
from upcard_server.league.entries import reopen
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan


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
    if league.options.duel and add:
        raise InputError(f"{league.name} is a duel, which takes no --add. Start a new duel.")
    if tables:
        league.options = league.options.model_copy(update={"tables": tables})
    may_grow = league.options.precision is not None
    if league.options.duel:
        may_grow = Duel(db, plan).next_stage(Counter()) is not None
    return reopen(db, plan, resolve_field(add, Path.cwd(), league.games), may_grow)
