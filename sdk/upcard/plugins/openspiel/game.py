"""An OpenSpiel game with its parameters as options, and the reasons for which one is refused."""

from __future__ import annotations

import json
import math
import re
import subprocess
import sys
from collections import namedtuple
from collections.abc import Sequence
from copy import copy
from functools import lru_cache, partial
from random import Random
from typing import Any

import pyspiel

from upcard.games.base import Game
from upcard.plugins.loading import OPENSPIEL
from upcard.plugins.openspiel.secrecy import CHECKED, Shown
from upcard.plugins.openspiel.state import Action, Luck, SpielState, seeded

Parameters = dict[str, bool | int | float | str]

TYPES: dict[str, Any] = {kind.short_name: kind for kind in pyspiel.registered_games()}
MAX_NUMBER = 1000
"""For a parameter, many of which set the size of something in memory."""
TRIAL_SECONDS = 30

_Type = pyspiel.GameType
_PLAYERS = ("players", "numPlayers")
_SHORT_DEAL = 30
_FAULTY = {"quoridor": "OpenSpiel warns that its rules have known faults"}


def objection(name: str) -> str | None:
    """Why the game cannot be played here, whatever its parameters."""
    kind = TYPES[name]
    if not kind.min_num_players <= 2 <= kind.max_num_players:
        return f"it is for {'one player' if kind.max_num_players < 2 else 'more than two players'}"
    if kind.dynamics != _Type.Dynamics.SEQUENTIAL:
        return "its players move at the same time, and not in turns"
    if not kind.default_loadable:
        return "it is made from another game, or from a file"
    if kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC:
        return "it draws its own luck, so that a match could not be replayed"
    if kind.utility == _Type.Utility.IDENTICAL:
        return "its players share one score, so that every match would be a draw"
    if not _is_perfect(name) and name not in CHECKED:
        return "OpenSpiel has no view of it that is known to keep the opponent's secrets"
    return _FAULTY.get(name)


class SpielGame(Game[dict[str, Any], Action]):
    """Its deck is one word: the seed from which the outcome of each chance node is taken."""

    def __init__(self, name: str) -> None:
        self.name, self._name, kind = OPENSPIEL + name, name, TYPES[name]
        specified: Parameters = kind.parameter_specification
        self._two: Parameters = {key: 2 for key in _PLAYERS if key in specified}
        # No option names a file, since a league's options come with its export.
        self._usual = {
            key: self._two.get(key, value)
            for key, value in sorted(specified.items())
            if key.isidentifier() and "file" not in key
        }
        options = {
            key.lower(): f"{value:g}" if isinstance(value, float) else value
            for key, value in self._usual.items()
        }
        self.rules = namedtuple("Rules", options)(**options)
        self.load(self._two)
        self._lucky = kind.chance_mode != _Type.ChanceMode.DETERMINISTIC
        short = self.spiel.max_game_length() <= _SHORT_DEAL
        self.deals = 2 if not self._lucky else 20 if short else 4
        self.__doc__ = (
            f"{kind.long_name}, by the rules of OpenSpiel's `{name}`. A deal is one game of it, in "
            "which the seat that did not deal is player 0, and each seat scores its return."
        )

    def load(self, parameters: Parameters) -> None:
        """Take these parameters, unchecked. With bad ones, OpenSpiel may print or crash."""
        self.spiel = pyspiel.load_game(self._name, parameters)

    def chance(self, rng: Random) -> list[str]:
        return [f"{rng.getrandbits(128):032x}"] if self._lucky else []

    def deal(self, deck: Sequence[str], dealer: int) -> SpielState:
        state = self.begin(partial(seeded, " ".join(deck)), dealer)
        state.deck = deck
        return state

    def begin(self, luck: Luck, dealer: int) -> SpielState:
        """A deal with this luck."""
        perfect = _is_perfect(self._name)
        observed = TYPES[self._name].provides_observation_string
        shown = Shown(False, observed, open_moves=".*") if perfect else CHECKED[self._name]
        return SpielState(self.spiel.new_initial_state(), shown, perfect, luck, dealer)

    def with_rules(self, rules: Any) -> SpielGame:
        typed = {key: _read(key, getattr(rules, key.lower()), v) for key, v in self._usual.items()}
        # Only those that differ, since OpenSpiel derives some defaults from other parameters.
        changed = {key: value for key, value in typed.items() if value != self._usual[key]}
        if changed and (why := _trial(self._name, json.dumps(self._two | changed))):
            given = ",".join(f"{key.lower()}={value}"[:80] for key, value in changed.items())
            raise ValueError(f"{self.name} cannot be played with {given}: {why}. Change that")
        other = copy(self)
        other.rules = rules
        other.load(self._two | changed)
        return other


def _is_perfect(name: str) -> bool:
    return bool(TYPES[name].information == _Type.Information.PERFECT_INFORMATION)


def _read(key: str, value: bool | int | str, usual: object) -> bool | int | float | str:
    """An option's value as OpenSpiel takes it. A fraction is kept as a text among the options."""
    if key in _PLAYERS and value != 2:
        raise ValueError(f"{key.lower()} cannot be {value}. Upcard's games are for two")
    if isinstance(usual, bool | str) or value == usual:
        return value
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not abs(number) <= MAX_NUMBER:
        limits = f"from -{MAX_NUMBER} to {MAX_NUMBER}"
        raise ValueError(f'{key.lower()} cannot be "{str(value)[:60]}". Give a number {limits}')
    return number if isinstance(usual, float) else value


@lru_cache(64)
def _trial(name: str, parameters: str) -> str | None:
    """What goes wrong with these parameters, found in a process that is free to print or crash."""
    # -P, or a random.py in the user's folder would be imported.
    command = [sys.executable, "-P", "-m", "upcard.plugins.openspiel.trial", name]
    try:
        done = subprocess.run(
            command, input=parameters.encode(), capture_output=True, timeout=TRIAL_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"a few deals take OpenSpiel over {TRIAL_SECONDS} seconds"
    if done.returncode == 0:
        return None
    said = " ".join(done.stdout.decode(errors="replace").split())
    # Without the place in OpenSpiel's source, which is no help to a user.
    return re.sub(r"\S+\.(cc|h):\d+ ?", "", said)[:300].rstrip(".") or "OpenSpiel crashes"
