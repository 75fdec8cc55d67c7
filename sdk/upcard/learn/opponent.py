"""The other seat of a Gymnasium environment: a bot that gets the turns a referee would send."""

from __future__ import annotations

from typing import Any

from upcard.client import Choose
from upcard.games import Move
from upcard.local import _AMPLE_MS
from upcard.match import Match
from upcard.turn import parse_turn
from upcard.wire.turns import TurnWriter


class Opponent:
    """Follows one match. With the same seed and moves, its turns are those of `upcard.play`."""

    def __init__(self, choose: Choose, match: Match, match_id: int) -> None:
        self._choose, self._match, self._match_id = choose, match, match_id
        self._follow_deal()

    def move(self) -> None:
        """Make the bot's move in the match."""
        match, seat = self._match, self._match.to_move
        data = self._writer.turn(match.state, match.legal_moves, _AMPLE_MS, self._seed)
        self.saw(seat, match.play(self._choose(parse_turn(data))))

    def saw(self, seat: int, move: Move) -> None:
        """Take note of a move that has just been made."""
        if self._match.state is self._state:
            self._writer.played(seat, move)
            self._seed = self._seeds.randbytes(4)
        else:
            self._follow_deal()

    def __getstate__(self) -> dict[str, Any]:
        # A writer cannot be pickled, and libraries send environments between processes.
        return {name: value for name, value in vars(self).items() if name != "_writer"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._writer, deal = self._new_writer(), self._match.deals[-1]
        for seat, move in zip(deal.seats, deal.moves, strict=True):
            self._writer.played(seat, move)

    def _new_writer(self) -> TurnWriter:
        return TurnWriter.for_deal(self._match, match_id=self._match_id, move_time_ms=_AMPLE_MS)

    def _follow_deal(self) -> None:
        match = self._match
        self._state, self._seeds = match.state, match._luck.turn_seeds(len(match.deals))
        self._writer = self._new_writer()
        self._seed = self._seeds.randbytes(4)
