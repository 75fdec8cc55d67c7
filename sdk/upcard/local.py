"""Plays two bots in this process, with no gRPC and no clock."""

from __future__ import annotations

from typing import Any, NamedTuple

from upcard.client import Choose
from upcard.games import PlayedMove
from upcard.games.base import Points
from upcard.match import GameArgument, Match
from upcard.turn import parse_turn
from upcard.wire.turns import TurnWriter

__all__ = ["LocalDeal", "LocalMatch", "play"]

_AMPLE_MS = 3_600_000


class LocalDeal(NamedTuple):
    """One deal of a `LocalMatch`."""

    dealer: int
    deck: list[Any]
    moves: list[PlayedMove]
    points: Points


class LocalMatch(NamedTuple):
    """A match played by `play`. The first player sat in seat 0."""

    winner: int | None
    score: Points
    deals: list[LocalDeal]


def play(
    first: Choose | str, second: Choose | str, game: GameArgument = "66", seed: int | None = None
) -> LocalMatch:
    """Play one match, for a unit test or for training. `game` is as for `Match`.

    A player is a `choose` function, or the name of a shipped bot such as "greedy". Each gets the
    turns that a referee would send, with an hour on the clock. A seed fixes the decks and
    `turn.rng`: swap the players to play the mirrored match. An illegal move raises `IllegalMove`,
    and an unreadable one `MalformedMove`.
    """
    # Imported late, so that a bot's start does not pay for it.
    from upcard.shipped import as_choose

    players = as_choose(first), as_choose(second)
    match = Match(game, seed)
    while not match.outcome:
        state, seeds = match.state, match._luck.turn_seeds(len(match.deals))
        writer = TurnWriter.for_deal(match, match_id=1, move_time_ms=_AMPLE_MS)
        while not state.outcome:
            seat = match.to_move
            turn = parse_turn(writer.turn(state, match.legal_moves, _AMPLE_MS, seeds.randbytes(4)))
            writer.played(seat, match.play(players[seat](turn)))
    deals = [
        LocalDeal(deal.dealer, deal.deck, [*map(PlayedMove, deal.seats, deal.moves)], deal.points)
        for deal in match.deals
    ]
    return LocalMatch(match.outcome.winner, match.score, deals)
