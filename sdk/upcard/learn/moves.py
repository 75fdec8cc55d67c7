"""One move in the making: from a policy's actions to a move, and back."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import Any, SupportsIndex

import numpy as np

from upcard.games import Move
from upcard.games.base import IllegalMove
from upcard.learn.base import Encoding, Mask, Observation, Score
from upcard.wire.games import notation

_INT8 = np.dtype(np.int8)


class Decision:
    """Narrows the legal moves down, an action at a time, until one is left.

    It is given a view and never a state, so no hidden card can reach an observation.
    """

    __slots__ = (
        "_chosen",
        "_encoding",
        "_left",
        "_moves",
        "_score",
        "_seat",
        "_spelt",
        "_view",
        "legal",
    )

    legal: list[int]
    """The actions that may be taken now."""

    def __init__(
        self, encoding: Encoding, view: Any, seat: int, score: Score, moves: Sequence[Move]
    ) -> None:
        """Call `upcard.learn.decision` for one.

        :meta private:
        """
        self._encoding, self._view, self._seat, self._score = encoding, view, seat, score
        self._moves = moves[:]
        self._left = self._spelt = encoding.spell(view, moves)
        self._chosen: list[int] = []
        self.legal = [actions[0] for actions in self._left]

    def observation(self) -> Observation:
        """What the seat knows, and what it has chosen of this move so far."""
        return self._encoding.observe(self._view, self._seat, self._score, self._chosen)

    def mask(self) -> Mask:
        """1 for each action that may be taken now, and 0 for the others."""
        flags = bytearray(len(self._encoding.actions))
        for action in self.legal:
            flags[action] = 1
        return np.frombuffer(flags, _INT8)

    def take(self, action: SupportsIndex) -> Move | None:
        """The move, if this action settles it; else None, and another action is due.

        Raises `IllegalMove` for an action that the mask rules out, and changes nothing.
        """
        number = self._checked(action)
        left = [actions for actions in self._left if number in actions]
        if len(left) == 1:
            return self._moves[self._spelt.index(left[0])]
        # What all the remaining moves share is no choice, so nobody is asked for it.
        shared = set(left[0]).intersection(*left)
        self._left, self._chosen = left, [each for each in left[0] if each in shared]
        self.legal = sorted(set().union(*left) - shared)
        return None

    def toward(self, move: Move | str) -> int:
        """An action that leads to this move, which may be given in notation."""
        text = str(move)
        for legal, actions in zip(self._moves, self._spelt, strict=True):
            if notation(legal) == text and actions in self._left:
                return next(action for action in actions if action in self.legal)
        raise IllegalMove(f"{move}: that is not among the legal moves")

    def _checked(self, action: SupportsIndex) -> int:
        try:
            number = index(action)
        except TypeError:
            raise IllegalMove(f"{action!r:.60} is no action. Give one whole number") from None
        if number not in self.legal:
            names = self._encoding.actions
            name = f" ({names[number]})" if 0 <= number < len(names) else ""
            raise IllegalMove(
                f"action {number}{name} is not legal now. "
                f"Choose one whose mask is 1: {sorted(set(self.legal))[:20]}"
            )
        return number
