"""Gets a stored league or duel ready to go on, or closes it for good."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.bots.discover import Field, read_field
from upcard_server.bots.downloads.entering import stand_in
from upcard_server.bots.downloads.layouts import is_handed_in
from upcard_server.bots.params.parsing import Params
from upcard_server.errors import InputError
from upcard_server.league.duel import Duel
from upcard_server.league.entries import reopen
from upcard_server.results.standings import Standings, finalize
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, abandon_league


def prepare_resume(
    db: Database, plan: Plan, add: Sequence[str], tables: int | None, params: Params
) -> tuple[list[Bot | None], Field]:
    """Enter the bots to `add`, and find those that have yet to play. `tables` is for this run.

    Gives the bots by position, and what `add` came to.
    """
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
    if league.options.duel and params:
        raise InputError(f"{league.name} is a duel, whose values are fixed. Start a new duel.")
    if tables:
        league.options = league.options.model_copy(update={"tables": tables})
    may_grow = league.options.precision is not None
    if league.options.duel:
        may_grow = Duel(db, plan).next_stage(Counter()) is not None
    field = read_field(add, Path.cwd(), league.specs)
    added = _not_entered_before(plan, field)
    return reopen(db, plan, added, may_grow, field.students(), params), field


def _not_entered_before(plan: Plan, field: Field) -> list[Bot]:
    """A later download has the whole class again, and some of it looks new although it is not."""
    students, names = field.students(), {entry.family for entry in plan.entries}
    known = {(entry.family, entry.version) for entry in plan.entries}
    # The first release named and hashed a student's files in another way.
    sources = (entry.source for entry in plan.entries if entry.student is None)
    files = set(filter(is_handed_in, map(_file_of, sources)))

    def is_repeat(bot: Bot) -> bool:
        if bot.name not in students or (bot.name, bot.version) in known:
            return False
        # A stand-in's version changes with the name of the download.
        return _file_of(bot.source) in files or bool(bot.problem and bot.name in names)

    return [bot for bot in (_as_entered(bot, plan) for bot in field.bots) if not is_repeat(bot)]


def _as_entered(bot: Bot, plan: Plan) -> Bot:
    """A stand-in's words name its download, which may have been in another place back then."""
    entry = next((e for e in plan.entries if e.family == bot.name), None) if bot.problem else None
    if not (entry and bot.problem):
        return bot
    now, then = (source.rpartition("/")[0] for source in (bot.source, entry.source))
    former = stand_in(bot.name, entry.source, bot.origin, then + bot.problem.removeprefix(now))
    return former if former.version == entry.version else bot


def _file_of(source: str) -> str:
    return source.rpartition("/")[2]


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
