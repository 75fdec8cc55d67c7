"""One deal of an OpenSpiel game. Its chance nodes are settled at once, from the deal's seed."""

from __future__ import annotations

import hashlib
import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

from upcard.games.base import MAX_NOTATION, Outcome, State
from upcard.plugins.faults import Broken
from upcard.plugins.openspiel.secrecy import Shown
from upcard.plugins.values import MAX_MOVES

Luck = Callable[[int, Sequence[tuple[int, float]]], int]
"""Picks one of a chance node's outcomes. The number is how many such nodes came before."""


def seeded(seed: str, number: int, outcomes: Sequence[tuple[int, float]]) -> int:
    """With its seed, a deal's `Luck`. By a hash, since `random` may differ between Pythons."""
    digest = hashlib.sha256(f"{seed} {number}".encode()).digest()
    fraction = int.from_bytes(digest[:6], "big") / 2**48
    bounds = list(accumulate(probability for _, probability in outcomes))
    return outcomes[bisect(bounds, fraction * bounds[-1])][0]


class Action(NamedTuple):
    """One of OpenSpiel's actions, with the text that is its move."""

    id: int
    text: str

    def __str__(self) -> str:
        return self.text


class SpielState(State[dict[str, Any], Action]):
    """Wraps a `pyspiel.State`. OpenSpiel's player 0 is the seat that did not deal."""

    deck: Sequence[str] = ()

    def __init__(self, spiel: Any, shown: Shown, perfect: bool, luck: Luck, dealer: int) -> None:
        self.spiel, self._game = spiel, str(spiel.get_game())
        self._shown, self._perfect, self._luck = shown, perfect, luck
        self._first, self._draws = 1 - dealer, 0
        self._made: list[tuple[int, Action]] = []
        self.to_move, self.outcome = self._first, None
        self._settle()

    def legal_moves(self) -> list[Action]:
        return self._legal[:]

    def apply(self, move: Action) -> None:
        self._made.append((self.to_move, move))
        self.spiel.apply_action(move.id)
        self._settle()

    def view(self, seat: int) -> dict[str, Any]:
        player = seat ^ self._first
        view: dict[str, Any] = {"game": self._game, "player": player}
        if self._shown.information_state:
            view["information_state"] = self.spiel.information_state_string(player)
        if self._shown.observation:
            view["observation"] = self.spiel.observation_string(player)
        if self._perfect:
            view["history"] = self.spiel.history()
        # The other seat's legal actions would show its hand.
        view["actions"] = {move.text: move.id for move in self._legal if seat == self.to_move}
        return view

    def as_seen(self, move: Action, seat: int) -> Action | None:
        # Not even a mask, since the number of the opponent's actions may be a secret too.
        return move if seat == self.to_move or self._is_open(move) else None

    def hidden(self, seat: int) -> list[object]:
        """Only what is sure to be wholly secret, since OpenSpiel does not say what it reveals."""
        since = takewhile(lambda made: made[0] != seat, reversed(self._made))
        sealed = [move for _, move in since if not self._is_open(move)]
        return [*(() if self._draws else self.deck), *sealed]

    def copy(self) -> SpielState:
        other = copy(self)
        other.spiel, other._made = self.spiel.clone(), self._made[:]
        return other

    def _is_open(self, move: Action) -> bool:
        return bool(re.fullmatch(self._shown.open_moves, move.text))

    def _settle(self) -> None:
        spiel = self.spiel
        while spiel.is_chance_node():
            spiel.apply_action(self._luck(self._draws, spiel.chance_outcomes()))
            self._draws += 1
        self._legal: list[Action] = []
        if spiel.is_terminal():
            self.outcome = Outcome((self._points(0), self._points(1)))
        elif len(self._made) == MAX_MOVES:
            # Or two bots that shuffle their pieces about would stop a league.
            self.outcome = Outcome((0, 0), ((None, f"drawn after {MAX_MOVES:,} moves"),))
        else:
            self.to_move = spiel.current_player() ^ self._first
            self._legal = self._actions()

    def _points(self, seat: int) -> int:
        points = self.spiel.player_return(seat ^ self._first)
        if points != round(points):
            raise Broken(f"it scores {points:g} in a deal, and a score must be a whole number")
        return int(points)

    def _actions(self) -> list[Action]:
        player = self.spiel.current_player()
        texts = {
            action: " ".join(self.spiel.action_to_string(player, action).split())
            for action in self.spiel.legal_actions()
        }
        uses = Counter(texts.values())
        # A bot that answers "None" is told that it has returned nothing.
        uses.update(["", "None"])
        return [
            Action(action, text)
            if uses[text] == 1 and len(text) <= MAX_NOTATION
            else Action(action, f"{text[: MAX_NOTATION - 20]} #{action}".strip())
            for action, text in texts.items()
        ]
