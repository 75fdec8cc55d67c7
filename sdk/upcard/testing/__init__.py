"""Test a game's rules:

from upcard.testing import check_game

check_game("mine.py")
"""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from upcard.games.base import AnyGame, GameError
from upcard.match import GameArgument
from upcard.plugins.loading import load_game
from upcard.testing import second_process
from upcard.testing.endings import stalling_deals
from upcard.testing.leaks import LeakCheck
from upcard.testing.playing import GameCheckError, Player, Revealed, Trace
from upcard.testing.replays import check_chance, check_copy, check_replay, check_sample

__all__ = ["Checked", "GameCheckError", "check_game"]

_MAX_MOVES = 100_000_000
_MIN_DEALS = 6
_MOVES_FOR_A_DEAL = 50
"""The least that a deal counts as, since it costs more than its moves."""
_KEPT_DEALS = 20


class Checked(NamedTuple):
    """How much `check_game` has tried."""

    deals: int
    moves: int
    comparisons: int
    """Positions in which a secret was changed, and the seat was sent the same."""


def check_game(
    game: GameArgument,
    *,
    seed: int = 0,
    moves: int = 15_000,
    revealed: Revealed | None = None,
    leaks: bool = True,
) -> Checked:
    """Play the game, and raise `GameCheckError`, an `AssertionError`, at its first fault.

    `game` is a class, an instance, a path or what `--game` takes. About `moves` moves are played.
    If the rules tell a seat something about what is hidden, as "hit" does in Battleship,
    `revealed(state, seat)` returns that. `leaks=False` leaves out all that needs `hidden`.
    """
    __tracebackhide__ = True
    if not 1 <= moves <= _MAX_MOVES:
        raise ValueError(f"moves cannot be {moves}. Give 1 to {_MAX_MOVES:,}")
    if second_process.is_this_one():
        return Checked(0, 0, 0)
    try:
        return _check(game, load_game(game), Random(seed), moves, revealed, leaks)
    except (GameError, GameCheckError) as error:
        # The cause is the author's own exception. The frames between are of no use to them.
        raise GameCheckError(str(error)) from error.__cause__


def _check(
    given: GameArgument,
    game: AnyGame,
    rng: Random,
    moves: int,
    revealed: Revealed | None,
    leaks: bool,
) -> Checked:
    player = Player(game, rng, revealed, leaks)
    check_chance(player)
    secrets = LeakCheck(player) if leaks else None
    kept: list[Trace] = []
    deals = 0
    while deals < _MIN_DEALS or max(player.moves, deals * _MOVES_FOR_A_DEAL) < moves:
        trace = player.record(lambda state: rng.choice(state.legal_moves()))
        check_replay(player, trace)
        # Before the sample, which a view that leaks would seem to disagree with.
        if secrets:
            secrets.check(trace)
        if deals < _MIN_DEALS or deals % 3 == 0:
            check_copy(player, trace)
            check_sample(player, trace)
        if deals < _MIN_DEALS:
            player.show(trace)
        if deals < _KEPT_DEALS:
            kept.append(trace)
        deals += 1
    for trace in stalling_deals(player, kept):
        deals += 1
        if secrets:
            secrets.check(trace, worlds=1)
    if secrets:
        secrets.finish(kept)
    second_process.check(given, player, kept)
    return Checked(deals, player.moves, secrets.comparisons if secrets else 0)
