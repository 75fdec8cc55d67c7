"""From a view of 66 back to a whole state, with the hidden cards dealt at random."""

from __future__ import annotations

from random import Random

from upcard.games.base import by_seat
from upcard.games.sixty_six.state import SixtySixState
from upcard.games.sixty_six.values import SixtySixView


def sample(view: SixtySixView, seat: int, rng: Random) -> SixtySixState:
    """One of the states that give this view, each as likely as any other."""
    unseen = view.unseen
    possible = [card for card in unseen if card not in view.opponent_lacks]
    drawn = rng.sample(possible, view.opponent_hand_size - len(view.opponent_shown))
    rest = [card for card in unseen if card not in drawn]
    rng.shuffle(rest)

    state = object.__new__(SixtySixState)
    state.rules, state.trump, state.closing = view.rules, view.trump, view.closing
    state.to_move, state.lead, state.outcome = seat, view.lead, None
    state.hands = by_seat(seat, list(view.hand), sorted((*drawn, *view.opponent_shown)))
    state.stock = [view.turned, *rest] if view.turned else []
    state.points = by_seat(seat, view.points, view.opponent_points)
    state.pending = by_seat(seat, view.pending_points, view.opponent_pending_points)
    state.won = by_seat(seat, view.won, view.opponent_won)
    state.shown = by_seat(seat, view.shown, view.opponent_shown)
    state.lacks = by_seat(seat, (), view.opponent_lacks)
    return state
