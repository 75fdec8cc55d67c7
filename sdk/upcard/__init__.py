"""Write a card-game bot:

import upcard

def choose(turn: upcard.Turn) -> upcard.Move:
    return turn.rng.choice(turn.legal_moves)

upcard.run(choose)
"""

from upcard._version import __version__
from upcard.client import run
from upcard.games import Move
from upcard.games.base import IllegalMove
from upcard.games.cards import Card, MalformedMove, Rank, Suit
from upcard.games.hurricane import HurricaneMove, HurricaneView
from upcard.games.sixty_six import SixtySixMove, SixtySixView
from upcard.results import DealResult, MatchResult
from upcard.turn import HurricaneTurn, PlayedMove, SixtySixTurn, Turn, load_turn

__all__ = [
    "Card",
    "DealResult",
    "HurricaneMove",
    "HurricaneTurn",
    "HurricaneView",
    "IllegalMove",
    "MalformedMove",
    "MatchResult",
    "Move",
    "PlayedMove",
    "Rank",
    "SixtySixMove",
    "SixtySixTurn",
    "SixtySixView",
    "Suit",
    "Turn",
    "__version__",
    "load_turn",
    "run",
]
