"""Plays two `choose` functions in this process, with no gRPC and no clock."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from upcard.client import Choose
from upcard.games import GAMES
from upcard.games.base import Points
from upcard.games.cards import Card
from upcard.games.match import Scoresheet
from upcard.turn import PlayedMove, parse_turn
from upcard.wire.turns import TurnWriter

_AMPLE_MS = 3_600_000


class LocalDeal(NamedTuple):
    """One deal of a `LocalMatch`."""

    dealer: int
    deck: list[Card]
    moves: list[PlayedMove]
    points: Points


class LocalMatch(NamedTuple):
    """A match played by `play`. The first function sat in seat 0."""

    winner: int | None
    score: Points
    deals: list[LocalDeal]


def play(first: Choose, second: Choose, game: str = "66", seed: int | None = None) -> LocalMatch:
    """Play one match, for a unit test or for training.

    Each function gets the turns that a referee would send, with an hour on the clock. A seed fixes
    the decks and `turn.rng`: swap the functions to play the mirrored match. An illegal move raises
    `IllegalMove`, and an unreadable one `MalformedMove`.
    """
    if game not in GAMES:
        raise ValueError(f"no game is called {game!r}. Choose from: {', '.join(GAMES)}")
    rules, dealing = GAMES[game], Random(seed)
    sheet, deals = Scoresheet(rules, dealing.randrange(2)), []
    while not sheet.over:
        deck = dealing.sample(rules.cards, len(rules.cards))
        # A generator of its own, so that the length of this deal cannot change the next deck.
        seeds = Random(dealing.getrandbits(64))
        state, writer, moves = rules.deal(deck, sheet.dealer), TurnWriter(sheet, 1, _AMPLE_MS), []
        while not state.outcome:
            seat, legal = state.to_move, state.legal_moves()
            turn = parse_turn(writer.turn(state, legal, _AMPLE_MS, seeds.randbytes(4)))
            move = rules.parse_move(str((first, second)[seat](turn)))
            state.play(move)
            writer.played(seat, move)
            moves.append(PlayedMove(seat, move))
        deals.append(LocalDeal(sheet.dealer, deck, moves, state.outcome.points))
        sheet.record(state.outcome.points)
    return LocalMatch(sheet.winner, sheet.score, deals)
