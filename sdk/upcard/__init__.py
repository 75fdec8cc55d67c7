"""Write a card-game bot:

import upcard

def choose(turn: upcard.Turn) -> upcard.Move:
    return turn.rng.choice(turn.legal_moves)

upcard.run(choose)

A name is public if its module's `__all__` lists it. A module with no `__all__` is internal, and so
is a method that is marked as private. Whatever a release has offered keeps working.
"""

from upcard._version import __version__
from upcard.client import run
from upcard.games import Move, PlayedMove
from upcard.games.base import CardTable, Game, GameError, IllegalMove, Outcome, State
from upcard.games.cards import Card, MalformedMove, Rank, Suit
from upcard.games.hurricane import HurricaneMove, HurricaneState, HurricaneView
from upcard.games.sixty_six import SixtySixMove, SixtySixState, SixtySixView
from upcard.local import play
from upcard.match import Match
from upcard.params import param
from upcard.results import DealResult, GenericDealResult, MatchResult
from upcard.turn import GenericTurn, HurricaneTurn, SixtySixTurn, Turn, load_turn

__all__ = [
    "Card",
    "CardTable",
    "DealResult",
    "Game",
    "GameError",
    "GenericDealResult",
    "GenericTurn",
    "HurricaneMove",
    "HurricaneState",
    "HurricaneTurn",
    "HurricaneView",
    "IllegalMove",
    "MalformedMove",
    "Match",
    "MatchResult",
    "Move",
    "Outcome",
    "PlayedMove",
    "Rank",
    "SixtySixMove",
    "SixtySixState",
    "SixtySixTurn",
    "SixtySixView",
    "State",
    "Suit",
    "Turn",
    "__version__",
    "load_turn",
    "param",
    "play",
    "run",
]
