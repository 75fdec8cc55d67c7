"""Deals set up by hand or played at random, for the tests of the rules and of the wire."""

from upcard.games import GAMES
from upcard.games.cards import Suit, parse_cards
from upcard.games.match import Scoresheet
from upcard.wire.turns import TurnWriter

SIXTY_SIX, HURRICANE = GAMES["66"], GAMES["hurricane"]


def sixty_six(hand, other, stock="", points=(0, 0)):
    """Seat 0 is to lead, and hearts are trumps. The stock is listed in the order of drawing."""
    state = SIXTY_SIX.deal(SIXTY_SIX.cards, dealer=1)
    state.hands = [sorted(parse_cards(hand)), sorted(parse_cards(other))]
    state.stock, state.trump, state.points = parse_cards(stock)[::-1], Suit.HEARTS, list(points)
    return state


def hurricane(hand, other, table):
    """Seat 0 is to play, in the last round."""
    state = HURRICANE.deal(HURRICANE.cards, dealer=1)
    state.hands = [sorted(parse_cards(hand)), sorted(parse_cards(other))]
    state.table, state.stock = sorted(parse_cards(table)), []
    return state


def play(game, state, *moves):
    for text in moves:
        state.play(game.parse_move(text))
    return state


def legal(state):
    return [str(move) for move in state.legal_moves()]


def shuffled(game, rng):
    return rng.sample(game.cards, len(game.cards))


def random_deal(game, deck, dealer, rng):
    """Yield the state and the history before each move, and once more at the end."""
    state, history = game.deal(deck, dealer), []
    # Left to chance, nearly every deal of 66 would be closed within a few tricks.
    patient = rng.random() < 0.6
    while not state.outcome:
        yield state, history
        moves = state.legal_moves()
        move = rng.choice([move for move in moves if move.card] if patient else moves)
        history.append((state.to_move, move))
        state.play(move)
    yield state, history


def turn_bytes(game, state, history=(), dealer=1, seed=0):
    """What the seat to move is sent, in the first deal of a match."""
    writer = TurnWriter(Scoresheet(game, dealer), match_id=1, move_time_ms=1000)
    for seat, move in history:
        writer.played(seat, move)
    return writer.turn(state, state.legal_moves(), 2000, seed.to_bytes(4, "little"))
