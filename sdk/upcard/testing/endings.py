"""Plays as a bot would that wants a deal never to end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from upcard.games.base import AnyState
from upcard.testing.playing import Player, Policy, Trace

_FAVOURITES = 8
_TRIES = 4


def stalling_deals(player: Player, played: list[Trace]) -> Iterator[Trace]:
    """A deal for each stubborn way to play. One that does not end raises."""
    policies: dict[str, Policy] = {
        "both seats always make the first legal move": lambda state: state.legal_moves()[0],
        "both seats always make the last legal move": lambda state: state.legal_moves()[-1],
        "both seats avoid any move that ends the deal": partial(_going_on, player.rng),
    }
    # A move that can stall is legal again and again.
    offered = Counter(
        opening
        for trace in played
        for made in trace.made
        for move in made.seen
        for opening in dict.fromkeys([move, move.split()[0]])
    )
    for opening, _ in offered.most_common(_FAVOURITES):
        manner = f'both seats choose "{opening}" whenever they can'
        policies[manner] = partial(_favouring, opening, player.rng)
    for manner, policy in policies.items():
        yield player.record(policy, manner)


def _favouring(opening: str, rng: Random, state: AnyState) -> Any:
    legal = state.legal_moves()
    return rng.choice([move for move in legal if f"{move} ".startswith(f"{opening} ")] or legal)


def _going_on(rng: Random, state: AnyState) -> Any:
    legal = state.legal_moves()
    for move in rng.sample(legal, min(len(legal), _TRIES)):
        after = state.copy()
        after.apply(move)
        if not after.outcome:
            break
    return move
