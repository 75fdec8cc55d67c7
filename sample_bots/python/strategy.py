"""The bot's strategy. This is the file to edit."""

import upcard
from upcard.games.sixty_six import POINTS, beats


def choose(turn: upcard.Turn) -> upcard.Move:
    """Pick one of `turn.legal_moves`."""
    if isinstance(turn, upcard.HurricaneTurn):
        # Capture as many cards as possible.
        return max(turn.legal_moves, key=lambda move: len(move.takes))

    if not isinstance(turn, upcard.SixtySixTurn):
        # A plug-in game. turn.view is its JSON, as dicts and lists, and the moves are texts.
        move: str = turn.rng.choice(turn.legal_moves)
        return move

    view, moves = turn.view, turn.legal_moves
    if moves[0].stop or moves[0].marriage:
        return moves[0]
    # Take the trick if that can be done, and either way play the cheapest card that will do.
    cards = [move.card for move in moves if move.card]
    winners = [card for card in cards if view.lead and beats(card, view.lead, view.trump)]
    return upcard.SixtySixMove(min(winners or cards, key=POINTS.__getitem__))
