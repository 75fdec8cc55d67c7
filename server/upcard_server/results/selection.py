"""Chooses matches, and seats in them, by the names that a user types."""

from __future__ import annotations

from collections.abc import Iterator

from upcard_server.errors import InputError, did_you_mean
from upcard_server.results.matches import find_bot
from upcard_server.store.browse import MatchFilter, Result, conditions_of
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch, read_matches


def named_filter(
    plan: Plan,
    *,
    game: str | None = None,
    bot: str | None = None,
    opponent: str | None = None,
    result: Result | None = None,
) -> MatchFilter:
    """The filter for these names. Raises `InputError` for one that the league does not have."""
    own, other = (None if name is None else find_bot(plan, name) for name in (bot, opponent))
    if own is not None and own == other:
        raise InputError("no bot plays itself. Give --bot and --opponent different names.")
    return MatchFilter(None if game is None else _find_game(plan, game), own, other, result)


def _find_game(plan: Plan, typed: str) -> str:
    for game in plan.league.games:
        if typed.strip().lower() == game.lower():
            return game
    hint = did_you_mean(typed, plan.league.games)
    raise InputError(f'{plan.league.name} has no game "{typed[:70]}". {hint}')


def result_for(match: PlayedMatch, seat: int) -> Result:
    """A win, a draw or a loss. To forfeit is to lose."""
    winner = match.record.winner
    return "draw" if winner is None else "win" if winner == seat else "loss"


def chosen_seats(wanted: MatchFilter, match: PlayedMatch) -> list[int]:
    """The seats of which all that the filter says is true."""
    if wanted.game not in (None, match.game):
        return []
    forfeit = match.record.forfeit
    return [
        seat
        for seat in (0, 1)
        if wanted.bot in (None, match.bots[seat])
        and wanted.opponent in (None, match.bots[1 - seat])
        and (
            forfeit is not None and forfeit.seat == seat
            if wanted.result == "forfeit"
            else wanted.result in (None, result_for(match, seat))
        )
    ]


def chosen_matches(db: Database, plan: Plan, wanted: MatchFilter) -> Iterator[PlayedMatch]:
    """The stored matches with a chosen seat, in schedule order."""
    for match in read_matches(db, plan.league.id, *conditions_of(wanted)):
        if chosen_seats(wanted, match):
            yield match
