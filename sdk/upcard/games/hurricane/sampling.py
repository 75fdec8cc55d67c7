"""From a view of Hurricane back to a whole state, with the hidden cards dealt at random."""

from __future__ import annotations

from random import Random

from upcard.games.base import by_seat
from upcard.games.hurricane.state import HurricaneState
from upcard.games.hurricane.values import HurricaneView


def sample(view: HurricaneView, seat: int, rng: Random) -> HurricaneState:
    """One of the states that give this view, each as likely as any other."""
    unseen = list(view.unseen)
    rng.shuffle(unseen)

    state = object.__new__(HurricaneState)
    state.rules, state.to_move, state.outcome = view.rules, seat, None
    state.hands = by_seat(seat, list(view.hand), sorted(unseen[: view.opponent_hand_size]))
    state.stock = unseen[view.opponent_hand_size :]
    state.table, state.last_capturer = list(view.table), view.last_capturer
    state.won = by_seat(seat, view.won, view.opponent_won)
    state.hurricanes = by_seat(seat, view.hurricanes, view.opponent_hurricanes)
    return state
