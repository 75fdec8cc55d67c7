"""Positions to put to a bot, and their true values."""

from upcard.games import GAMES
from upcard.games.match import Scoresheet
from upcard.turn import parse_turn
from upcard.wire.turns import TurnWriter


def turn_at(game, state, move_ms=3_600_000, score=(0, 0)):
    sheet = Scoresheet(GAMES[game], 0)
    sheet.score = score
    writer = TurnWriter(sheet, 1, move_ms)
    return parse_turn(writer.turn(state, state.legal_moves(), 0, b"seed"))


def dealt(game, rng):
    cards = GAMES[game].cards
    return GAMES[game].deal(rng.sample(cards, len(cards)), 0)


def minimax(state, move, seat):
    """The seat's margin after the move, with no pruning and no rule of thumb."""
    state = state.copy()
    state.apply(move)
    if state.outcome:
        return state.outcome.points[seat] - state.outcome.points[1 - seat]
    best = max if state.to_move == seat else min
    return best(minimax(state, reply, seat) for reply in state.legal_moves())
