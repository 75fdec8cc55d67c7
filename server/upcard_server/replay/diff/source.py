"""Decides which league's turns two bots are given, and of which games."""

from __future__ import annotations

from collections.abc import Sequence

from upcard_server.bots.bot import Bot
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec
from upcard_server.games.supplying import require_same, version_of_rules
from upcard_server.results.visibility import shows_every_deal, why_withheld
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, list_leagues, load_plan, plan_by_id
from upcard_server.store.models import League


class NoTurns(InputError):
    """Nothing that is stored will do. The command adds how to play some matches."""


def find_source(
    db: Database, typed: str | None, bots: Sequence[Bot], wanted: Sequence[GameSpec]
) -> tuple[Plan, list[GameSpec]]:
    """The league that was typed, or else the latest that will do; and its games to compare at."""
    what = " or ".join(game.name for game in wanted) or "game"
    if typed is not None:
        plan = load_plan(db, typed)
        require_same(wanted, plan.league.specs)
        if not shows_every_deal(db, plan.league):
            raise InputError(_withheld(db, plan.league))
        if games := _games(plan.league, bots, wanted):
            return plan, games
        raise InputError(
            f"{plan.league.name} has no {what} that both bots play. Give another --league."
        )
    fitting = [
        (summary.league, games)
        for summary in reversed(list_leagues(db))
        if summary.played and (games := _games(summary.league, bots, wanted))
    ]
    for league, games in fitting:
        if shows_every_deal(db, league):
            return plan_by_id(db, league.id), games
    if fitting:
        raise InputError(_withheld(db, fitting[0][0]))
    raise NoTurns(
        f"{db.label} has no matches of {what if wanted else 'a game'} that both bots play."
    )


def _games(league: League, bots: Sequence[Bot], wanted: Sequence[GameSpec]) -> list[GameSpec]:
    return [
        game
        for game in league.specs
        if all(bot.plays(game) for bot in bots)
        and (not wanted or any(_stands_for(one, game, league) for one in wanted))
    ]


def _stands_for(typed: GameSpec, game: GameSpec, league: League) -> bool:
    """A game stands for its house rules, unless the league also has it as it is."""
    name = game.name if typed.name in league.games else game.base
    return typed.name == name and version_of_rules(typed) == version_of_rules(game)


def _withheld(db: Database, league: League) -> str:
    why = why_withheld(db, league)
    return f"the turns of {league.name} are withheld while a bot may still play its cards: {why}"
