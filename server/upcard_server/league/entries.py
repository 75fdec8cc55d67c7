"""Enters bots in a league, and finds them again later."""

from __future__ import annotations

from collections.abc import Sequence

from upcard_server.bots.bot import Bot
from upcard_server.errors import InputError
from upcard_server.league import schedule
from upcard_server.league.settings import MAX_BOTS, MAX_LEAGUE_MATCHES, Settings
from upcard_server.referee.decks import new_secret, secret_hash
from upcard_server.store.leagues import Plan
from upcard_server.store.tables import Entry, League


def new_plan(bots: Sequence[Bot], settings: Settings) -> Plan:
    """A round robin that has not been stored yet."""
    if len(bots) < 2:
        raise InputError("a league needs two bots or more. Add an opponent, such as greedy.")
    _check_field([bot.name for bot in bots])
    secret = new_secret(settings.seed)
    league = League(
        name=settings.name,
        games=list(settings.games),
        move_time_ms=settings.move_time_ms,
        reserve_ms=settings.reserve_ms,
        secret=secret,
        secret_hash=secret_hash(secret),
        options={"tables": settings.tables, "seeded": settings.seed is not None},
    )
    plan = Plan(league, [_entry(league, n, bot) for n, bot in enumerate(bots)], [])
    rounds = range(1, settings.matches // 2 + 1)
    plan.stages.append(schedule.next_stage(plan, range(len(bots)), rounds))
    _check_size(plan)
    return plan


def _entry(league: League, position: int, bot: Bot) -> Entry:
    games = [game for game in league.games if bot.plays(game)]
    if not games:
        raise InputError(
            f"{bot.name} plays only {', '.join(bot.games or ())}, which this league does not. "
            "Add that with --game, or leave the bot out."
        )
    return Entry(
        league_id=league.id,
        position=position,
        name=bot.name,
        version=bot.version,
        games=games,
        source=bot.source,
        origin=str(bot.origin),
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
