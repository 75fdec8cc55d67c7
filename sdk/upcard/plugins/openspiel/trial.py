"""Plays a few random deals of an OpenSpiel game, and prints what goes wrong, if anything does."""

from __future__ import annotations

import json
import sys
from random import Random

from upcard.games.base import GameError
from upcard.match import Match
from upcard.plugins.openspiel.game import SpielGame
from upcard.plugins.plugin import Plugin
from upcard.wire.turns import TurnWriter

_DEALS, _MOVES = 50, 500


def main(name: str, parameters: str) -> None:
    """Stop after so many deals, or after the deal that brings the moves to so many."""
    own, rng, moves = SpielGame(name), Random(0), 0
    own.load(json.loads(parameters))
    own.deals = _DEALS
    match = Match(Plugin(own), seed=0)
    while not match.outcome and moves < _MOVES:
        state, writer = match.state, TurnWriter.for_deal(match, match_id=1, move_time_ms=1)
        while not state.outcome:
            writer.turn(state, match.legal_moves, 1, bytes(4))
            match.apply(rng.choice(match.legal_moves))
            moves += 1


if __name__ == "__main__":
    try:
        main(sys.argv[1], sys.stdin.read())
    except Exception as error:
        cause = error.__cause__ if isinstance(error, GameError) and error.__cause__ else error
        sys.stdout.buffer.write(str(cause).encode(errors="replace"))
        sys.exit(1)
