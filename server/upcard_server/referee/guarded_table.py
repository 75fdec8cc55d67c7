"""A match of a plug-in game, which is dropped if the game raises."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from upcard.games.base import AnyGame, GameError, Points
from upcard.wire.turns import TurnWriter
from upcard_server.referee.game_fault import GameFault
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms


class GuardedTable(Table):
    """It writes each turn as soon as it is due, so that `turn` runs none of the game's code."""

    def __init__(
        self,
        terms: Terms,
        match_id: int,
        number: int,
        round_: int,
        on_deal_end: Callable[[TurnWriter, Points], None],
    ) -> None:
        self._drawn = self._begun = 0
        """The latest deal whose deck has been asked for, and the latest that has been in play."""
        self._deck: list[str] | None = None
        with self._guard():
            super().__init__(terms, match_id, number, round_, on_deal_end)
            super().turn()

    def turn(self) -> bytes:
        return self.shown

    def answer(self, data: bytes) -> str | None:
        with self._guard():
            if (objection := super().answer(data)) is not None:
                return objection
            if not self.over:
                super().turn()
        return None

    def _decks(self, game: AnyGame) -> Callable[[int], list[Any]]:
        draw = super()._decks(game)

        def remembered(deal: int) -> list[Any]:
            self._drawn, self._deck = deal, None
            self._deck = draw(deal)
            return self._deck

        return remembered

    def _begin_deal(self) -> None:
        self._begun += 1
        super()._begin_deal()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except GameError as error:
            self.fault, self.over = self._explain(str(error)), True

    def _explain(self, error: str) -> GameFault:
        deal, deck, mover = self._drawn, self._deck, None
        moves: list[Any] = []
        if self._begun and len(self.match.deals) == self._drawn:
            # Dealing has gone well. The next deal is dealt before this one's result is written.
            deal = self._begun
            _, deck, seats, moves, _ = self.match.deals[deal - 1]
            mover = seats[-1] if seats else None
        where = f"It happened in deal {deal} of match {self.number}"
        if deck is None:
            return GameFault(error, f"{where}, as the deck was drawn.", self.number)
        lines = [
            f"{where}:",
            f"  dealer: {(self._first_dealer + deal - 1) % 2}",
            f"  deck:   {' '.join(deck)}",
            f"  moves:  {moves}",
        ]
        return GameFault(error, "\n".join(lines), self.number, mover)
