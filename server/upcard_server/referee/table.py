"""One match in play."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from upcard.games import Move
from upcard.games.base import Points
from upcard.games.cards import MalformedMove, write_cards
from upcard.games.match import Scoresheet
from upcard.wire.codec import Memo
from upcard.wire.games import ANSWERS
from upcard.wire.turns import TurnWriter
from upcard_server.errors import RefereeError
from upcard_server.records import DealRecord, Forfeit, MatchRecord, Timing, pack_deals
from upcard_server.referee import decks
from upcard_server.referee.terms import Terms

_notation = Memo[Move, str](str).__getitem__


class Table:
    """Deals, shows turns, judges answers and keeps the record."""

    def __init__(
        self,
        terms: Terms,
        match_id: int,
        number: int,
        round_: int,
        on_deal_end: Callable[[TurnWriter, Points], None],
    ) -> None:
        self.match_id, self.number = match_id, number
        self._terms, self._round, self._on_deal_end = terms, round_, on_deal_end
        self._read_move = ANSWERS[terms.game].__getitem__
        self._sheet = Scoresheet(terms.rules, decks.first_dealer(terms.secret, terms.rules, round_))
        self._deals: list[DealRecord] = []
        self._spent, self._slowest = [0.0, 0.0], [0.0, 0.0]
        self._legal: list[Any] = []
        self._forfeit: Forfeit | None = None
        self.reserve_ms = [terms.reserve_ms, terms.reserve_ms]
        self.shown = b""
        """The latest turn."""
        self.over = False
        self._deal()

    def turn(self) -> bytes:
        """The serialized turn of the seat to move, but for its id."""
        state, offset = self.state, 4 * len(self._moves)
        self._legal = state.legal_moves()
        seed = self._seeds[offset : offset + 4]
        self.shown = self._writer.turn(state, self._legal, self.reserve_ms[state.to_move], seed)
        return self.shown

    def charge(self, seconds: float) -> bool:
        """Put time on the clock of the seat to move. False if it has not that much."""
        seat = self.state.to_move
        self._spent[seat] += seconds
        self._slowest[seat] = max(self._slowest[seat], seconds)
        overrun = round(seconds * 1000) - self._terms.move_time_ms
        if overrun > self.reserve_ms[seat]:
            return False
        if overrun > 0:
            self.reserve_ms[seat] -= overrun
        return True

    def answer(self, data: bytes) -> str | None:
        """Play the serialized move that answers `turn`, or say what is wrong with it."""
        state = self.state
        try:
            move = self._read_move(data)
        except MalformedMove as error:
            return str(error)
        if move not in self._legal:
            rule = state.objection(move)
            if rule is None:
                raise RefereeError(f"the rules allow {move} but did not list it")
            return f"{move}: {rule}"
        seat = state.to_move
        self._seats.append(seat)
        self._moves.append(_notation(move))
        self._writer.played(seat, move)
        state.apply(move)
        if state.outcome:
            self._end_deal(state.outcome.points)
        return None

    def forfeit(self, forfeit: Forfeit) -> None:
        """End the match against the seat at fault."""
        self._note_deal((0, 0))
        self._forfeit, self.over = forfeit, True

    def record(self) -> MatchRecord:
        """The finished match."""
        seats = b"".join([bytes(deal.seats) for deal in self._deals])
        first, second = map(Timing, map(seats.count, (0, 1)), self._spent, self._slowest)
        return MatchRecord(
            self.number,
            self._round,
            1 - self._forfeit.seat if self._forfeit else self._sheet.winner,
            self._sheet.score,
            (first, second),
            self._forfeit,
            pack_deals(self._deals),
        )

    def _deal(self) -> None:
        terms, sheet = self._terms, self._sheet
        self._deck = decks.deck(terms.secret, terms.rules, self._round, sheet.deals + 1)
        self._seeds = decks.turn_seeds(terms.secret, terms.rules, self._round, sheet.deals + 1)
        self._writer = TurnWriter(sheet, self.match_id, terms.move_time_ms)
        self._seats: list[int] = []
        self._moves: list[str] = []
        self.state = terms.rules.deal(self._deck, sheet.dealer)

    def _note_deal(self, points: Points) -> None:
        deck = write_cards(self._deck)
        self._deals.append(DealRecord(self._sheet.dealer, deck, self._seats, self._moves, points))

    def _end_deal(self, points: Points) -> None:
        self._note_deal(points)
        self._on_deal_end(self._writer, points)
        self._sheet.record(points)
        self.over = self._sheet.over
        if not self.over:
            self._deal()
