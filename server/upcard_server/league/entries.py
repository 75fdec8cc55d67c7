"""Enters bots in a league, and finds them again later."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.bots.discover import Field, Finder, forfeiting_if_unplayable, read_field
from upcard_server.bots.downloads.entering import stand_in
from upcard_server.bots.former_version import is_same_bot
from upcard_server.bots.games import why_not_played
from upcard_server.bots.params.grid import choices_of, spread
from upcard_server.bots.params.parsing import Params
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import require_sandbox, sandboxed
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec, to_store
from upcard_server.league import schedule
from upcard_server.league.gauntlet import opponents_of, runners, stages_for, with_gauntlet
from upcard_server.league.settings import DEFAULT_MAX_MATCHES, Settings
from upcard_server.limits import MAX_BOTS, MAX_LEAGUE_MATCHES
from upcard_server.referee.decks import new_secret, secret_hash
from upcard_server.shipped import YARDSTICKS
from upcard_server.store.database import Database, require_postgres
from upcard_server.store.leagues import Plan, extend_league
from upcard_server.store.matches import stored_numbers
from upcard_server.store.models import Entry, League, LeagueOptions
from upcard_server.store.rated import stand_in_problem


def new_league(settings: Settings, location: str) -> tuple[Plan, list[Bot], Field]:
    """The league that the settings describe, not stored yet; its bots; and their origins."""
    check_machine(settings, location)
    typed = settings.bots or _shipped_for(settings.specs)
    found = read_field(typed, settings.origin("bots"), settings.specs)
    field, gauntlet = with_gauntlet(found.bots, settings)
    if settings.sandbox:
        field = [sandboxed(bot, settings.limits) for bot in field]
    plan, students = new_plan(field, settings, gauntlet), found.students()
    plan.league.options = plan.league.options.model_copy(update={"skip_unstarted": True})
    for entry in plan.entries:
        entry.student = students.get(entry.family)
    return plan, field, found


def _shipped_for(games: Sequence[GameSpec]) -> list[str]:
    """The shipped bots that play any of the games. If one is alone at a game, it gets a twin."""
    bots = [resolve(name, Path.cwd()) for name in YARDSTICKS]
    names = [bot.name for bot in bots if any(map(bot.plays, games))]
    lonely = any(sum(bot.plays(game) for bot in bots) < 2 for game in games)
    return [*names, "random2=random"] if lonely else names


def check_machine(settings: Settings, location: str) -> None:
    """Refuse a sandbox or workers that cannot be had here, with the database at `location`."""
    if settings.sandbox:
        require_sandbox(location)
    if settings.workers:
        require_postgres(location)


def default_opponent(games: Sequence[GameSpec]) -> str:
    """The shipped bot to try one's own against."""
    return "random" if any(game.plugin for game in games) else "greedy"


def new_plan(bots: Sequence[Bot], settings: Settings, gauntlet: int | None = None) -> Plan:
    """A round robin, not stored yet. With `gauntlet`, a position, only that bot's pairings."""
    if len(bots) < 2:
        rival = default_opponent(settings.specs)
        raise InputError(f"a league needs two bots or more. Add an opponent, such as {rival}.")
    _check_field([bot.name for bot in bots])
    positions = {bot.name: position for position, bot in enumerate(bots)}
    secret = new_secret(settings.seed)
    cap = settings.max_matches or max(DEFAULT_MAX_MATCHES, settings.matches)
    league = League(
        name=settings.name,
        games=[game.name for game in settings.specs],
        move_time_ms=settings.move_time_ms,
        reserve_ms=settings.reserve_ms,
        secret=secret,
        secret_hash=secret_hash(secret),
        options=LeagueOptions(
            rules=to_store(settings.specs),
            tables=settings.tables,
            decks=settings.decks,
            anchor=settings.anchor.among(positions) if settings.anchor else None,
            seeded=settings.seed is not None,
            precision=settings.precision,
            max_matches=cap if settings.precision else None,
            gauntlet=gauntlet,
            gauntlet_alone=gauntlet is not None
            and settings.gauntlet == bots[gauntlet].name != bots[gauntlet].family,
            sandbox=next((bot.sandbox for bot in bots if bot.sandbox), None),
        ),
    )
    plan = Plan(league, [_entry(league, n, bot) for n, bot in enumerate(bots)], [])
    rounds = range(1, settings.matches // 2 + 1)
    if len(runners(plan)) == len(bots):
        raise InputError(
            f"in a gauntlet, the values of {bots[0].family} do not play each other. Add an "
            f"opponent, such as {default_opponent(settings.specs)}, or leave out --gauntlet."
        )
    plan.stages.extend(stages_for(plan, rounds))
    if gauntlet is not None and not plan.size:
        raise InputError(
            f"no other bot plays a game of {bots[gauntlet].name}'s. Check `games` in bot.toml."
        )
    _check_size(plan)
    return plan


def reopen(
    db: Database,
    plan: Plan,
    added: Sequence[Bot],
    may_grow: bool,
    students: Mapping[str, str],
    params: Params,
) -> list[Bot | None]:
    """Enter the newcomers, and find the bots, by position, that have matches left to play.

    Nothing is stored unless all of those can be found. A bot that is in the league already may be
    among `added`, and is then taken from there. `students` are the newcomers', by name.
    `params` are for them, or are more values for a bot in the league.
    """
    finder = Finder()
    added = _with_tuned(db, finder, plan, [_as_it_plays(bot, plan) for bot in added], params)
    grown = _with_newcomers(plan, added, params)
    for entry in grown.entries[len(plan.entries) :]:
        entry.student = students.get(entry.family)
    needed = schedule.still_to_play(grown, stored_numbers(db, plan.league.id, grown.size))
    if may_grow and (needed or not plan.league.finished_at):
        # Any of them may be wanted for a stage that is not scheduled yet.
        needed = set(range(len(grown.entries)))
    given = {bot.name: bot for bot in added}
    bots: list[Bot | None] = [None] * len(grown.entries)
    for entry in (grown.entries[position] for position in sorted(needed)):
        # The two bots of a duel may be two versions of one name.
        own = entry.name if plan.league.options.duel else entry.family
        if own not in given:
            given[own] = _find(db, finder, entry, plan)
        bots[entry.position] = as_entry(given[own], entry)
    bots = [bot and forfeiting_if_unplayable(plan.league.specs, bot) for bot in bots]
    if limits := plan.league.options.sandbox:
        if any(bots):
            require_sandbox(db.label)
        bots = [bot and sandboxed(bot, limits) for bot in bots]
    if len(grown.entries) > len(plan.entries):
        entries, stages = grown.entries[len(plan.entries) :], grown.stages[len(plan.stages) :]
        extend_league(db, plan, [*entries, *stages], reopen=True)
    return bots


def as_entry(bot: Bot, entry: Entry) -> Bot:
    """The bot, with the entry's name and values."""
    params = tuple(entry.params.items())
    return replace(bot, name=entry.name, params=params, base_name=entry.base_name)


def _with_tuned(
    db: Database, finder: Finder, plan: Plan, added: list[Bot], params: Params
) -> list[Bot]:
    """The added bots, after those in the league that only `params` names."""
    names = {bot.name for bot in added}
    entries = [*{e.family: e for e in plan.entries if e.family not in names}.values()]
    known = [(e.family, e.source) for e in entries] + [(bot.name, bot.source) for bot in added]
    tuned = [entries[n] for n in choices_of(params, known) if n < len(entries)]
    return [*(replace(_find(db, finder, e, plan), name=e.family) for e in tuned), *added]


def _with_newcomers(plan: Plan, bots: Sequence[Bot], params: Params) -> Plan:
    """The plan with each bot, and each of its combinations of values, that it does not have."""
    grown = Plan(plan.league, list(plan.entries), list(plan.stages))
    chosen = choices_of(params, [(bot.name, bot.source) for bot in bots])
    for n, bot in enumerate(bots):
        earlier = [entry for entry in grown.entries if entry.family == bot.name]
        if earlier and not any(_is_entered_as(bot, e.version, plan) for e in earlier):
            raise InputError(
                f'another version of "{bot.name}" is in this league, and two versions cannot '
                f'share a rating. Give this one another name, as in --add "{bot.name}2=BOT".'
            )
        if n in chosen or not earlier:
            for newcomer in spread(bot, chosen.get(n, {}), [entry.params for entry in earlier]):
                _enter(grown, newcomer, range(1, schedule.last_round(plan) + 1))
    return grown


def _enter(plan: Plan, bot: Bot, rounds: range) -> None:
    """It plays every earlier entry, or in a gauntlet those of the other side."""
    position = len(plan.entries)
    plan.entries.append(_entry(plan.league, position, bot))
    _check_field(plan.names)
    field = [*opponents_of(plan, position), position]
    stage = schedule.next_stage(plan, field, rounds, focus=position)
    if not stage.size:
        raise InputError(
            f"no bot in this league plays a game of {bot.name}'s. Check `games` in bot.toml."
        )
    plan.stages.append(stage)
    if plan.size > MAX_LEAGUE_MATCHES:
        raise InputError(
            f"{bot.name} would take this league over the limit of {MAX_LEAGUE_MATCHES:,} "
            "matches. Start a new league."
        )


def _as_it_plays(bot: Bot, plan: Plan) -> Bot:
    """In the sandbox a script has fewer files, and so another version."""
    limits = plan.league.options.sandbox
    return sandboxed(bot, limits) if limits and bot.script and not bot.sandbox else bot


def _is_entered_as(bot: Bot, version: str, plan: Plan) -> bool:
    return is_same_bot(_as_it_plays(bot, plan), version, plan.league.started_at)


def _find(db: Database, finder: Finder, entry: Entry, plan: Plan) -> Bot:
    where = f"{entry.source} in {entry.origin}"
    fix = f'or say where a copy is with --add "{entry.family}=BOT", or start a new league.'
    if plan.league.options.duel:
        fix = "or start a new duel."
    fix += f" `upcard abandon L{plan.league.id}` closes this one as it stands."

    def is_it(bot: Bot) -> bool:
        return _is_entered_as(bot, entry.version, plan)

    bot = _moved(db, finder, entry, is_it) or finder.find(
        entry.source, Path(entry.origin), entry.family, is_it
    )
    if bot.problem and bot.version != entry.version:
        # It may have been broken from the start, and another release put that in other words.
        with db.reading() as session:
            words = stand_in_problem(session, entry)
        bot = stand_in(entry.family, entry.source, bot.origin, words or bot.problem)
    # One that was broken in the same way when it entered goes on forfeiting, and needs no files.
    if bot.problem and bot.version == entry.version:
        return replace(bot, name=entry.name)
    if bot.problem or not (bot.folder or bot.directory).is_dir():
        raise InputError(
            f"{entry.family} has matches left to play, but is gone or unreadable ({where}). "
            f"Put it back, {fix}"
        )
    if not is_it(bot):
        raise InputError(
            f"{entry.family} has changed since it entered this league ({where}), and two versions "
            f"cannot share a rating. Put its files back, {fix}"
        )
    return replace(bot, name=entry.name)


def _moved(db: Database, finder: Finder, entry: Entry, is_it: Callable[[Bot], bool]) -> Bot | None:
    """The bot, if the league began in a folder that is not here: on another machine, say."""
    if os.path.isdir(entry.origin):  # noqa: PTH112 (never raises)
        return None
    beside = [Path(db.label).absolute().parent] if db.is_sqlite else []
    for origin in dict.fromkeys([*beside, Path.cwd()]):
        bot = finder.find(entry.source, origin, entry.family, is_it)
        # A command's version covers too little to show that this is the place for it.
        if (bot.folder or bot.script or bot.problem) and is_it(bot):
            return bot
    return None


def _entry(league: League, position: int, bot: Bot) -> Entry:
    games = [game.name for game in league.specs if bot.plays(game)]
    if not games and any(game.plugin for game in league.specs):
        raise InputError(f"{bot.name} {why_not_played(bot, league.specs)}")
    if not games:
        raise InputError(
            f"{bot.name} plays only {', '.join(bot.games or ())}, which this league does not. "
            "Leave the bot out, or start a league that has it as a --game."
        )
    return Entry(
        league_id=league.id,
        position=position,
        name=bot.name,
        version=bot.version,
        games=games,
        source=bot.source,
        origin=str(bot.origin),
        params=dict(bot.params),
        base_name=bot.base_name,
    )


def _check_field(names: Sequence[str]) -> None:
    if len(names) > MAX_BOTS:
        raise InputError(f"a league may have at most {MAX_BOTS:,} bots. Split the field.")
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(
                f'two bots are named "{name}". Give one another name, as in "{name}2=BOT".'
            )
        seen.add(name)


def _check_size(plan: Plan) -> None:
    if not plan.stages[-1].size:
        raise InputError("no two of these bots play the same game. Check `games` in bot.toml.")
    if plan.size > MAX_LEAGUE_MATCHES:
        raise InputError(
            f"that makes {plan.size:,} matches, over the limit of {MAX_LEAGUE_MATCHES:,}. "
            "Lower --matches."
        )
