"""How a game names its rare positions for `upcard check`. Not part of the public SDK."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic

from upcard.games import Move
from upcard.games.base import AnyState, StateT
from upcard.match import Match


@dataclass(frozen=True, kw_only=True)
class TurnKind(Generic[StateT]):
    """A kind of turn that a bot's author may never have seen."""

    name: str
    tests: tuple[Callable[[StateT], bool], ...]
    """The bot is given a turn that passes each."""
    fix: str
    """What to tell an author whose bot fails at it."""
    policy: Callable[[StateT], Sequence[Move]] | None = None
    """The moves that lead there, when chosen at random. By default, the game's plain moves."""
    when: Callable[[Match], bool] = lambda match: True
    """How the match must stand."""


@dataclass(frozen=True, kw_only=True)
class Positions(Generic[StateT]):
    """One game's rare kinds of turn, and how to play without meeting them."""

    rare: Sequence[TurnKind[StateT]]
    plain_moves: Callable[[StateT], Sequence[Move]]


def any_move(state: AnyState) -> Sequence[Move]:
    """The policy that rules out nothing."""
    return state.legal_moves()
