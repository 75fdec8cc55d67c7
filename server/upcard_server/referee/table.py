"""One match in play."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from upcard import Match
from upcard.games import Move
from upcard.games.base import AnyGame, Points
from upcard.games.cards import MalformedMove
from upcard.wire.games import answer_reader, notation
from upcard.wire.turns import TurnWriter
from upcard_server.errors import RefereeError
from upcard_server.records import DealRecord, Forfeit, MatchRecord, Timing, pack_deals
from upcard_server.referee import decks
from upcard_server.referee.game_fault import GameFault
from upcard_server.referee.notes import MatchNotes
from upcard_server.referee.reserves import MatchClock
from upcard_server.referee.terms import Terms


class Table:
    """A `Match` with clocks: shows turns, judges answers and writes the record."""

    fault: GameFault | None = None
    """Why it is over with no result. Only a `GuardedTable` can be."""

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
        game = terms.rules
        self._read_move = answer_reader(game)
        self._secret = decks.match_secret(terms.secret, number, terms.fresh_label)
        self._first_dealer = decks.first_dealer(terms.secret, game, round_)
        self.match = Match(game, decks=self._decks(game), dealer=self._first_dealer)
        self._legal: list[Move] = []
        self._forfeit: Forfeit | None = None
        self.clocks = (
            MatchClock(move_time_ms=terms.move_time_ms, reserve_ms=terms.reserve_ms),
            MatchClock(move_time_ms=terms.move_time_ms, reserve_ms=terms.reserve_ms),
        )
        self.notes: dict[int, MatchNotes] = {}
        """By seat, for those that have written any."""
        self.shown = b""
        """The latest turn."""
        self.over = False
        self._begin_deal()

    def turn(self) -> bytes:
        """The serialized turn of the seat to move, but for its id."""
        state, offset = self.state, 4 * len(self._moves)
        self._legal = state.legal_moves()
        seed = self._seeds[offset : offset + 4]
        reserve_ms = self.clocks[state.to_move].reserve_ms
        self.shown = self._writer.turn(state, self._legal, reserve_ms, seed)
        return self.shown

    @property
    def clock(self) -> MatchClock:
        """That of the seat to move."""
        return self.clocks[self.state.to_move]

    def note(self, note: bytes) -> None:
        """Keep what the seat to move has written about this turn."""
        place = len(self.match.deals), len(self._moves) + 1
        self.notes.setdefault(self.state.to_move, MatchNotes()).add(place, note)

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
        self._writer.played(state.to_move, move)
        self.match.apply(move)
        if state.outcome:
            self._on_deal_end(self._writer, state.outcome.points)
            self.over = self.match.outcome is not None
            if not self.over:
                self._begin_deal()
        return None

    def forfeit(self, forfeit: Forfeit) -> None:
        """End the match against the seat at fault."""
        self._forfeit, self.over = forfeit, True

    def deals(self) -> list[DealRecord]:
        """The deals so far, the one in play included."""
        write_deck = self.match.game.write_deck
        return [
            DealRecord(dealer, write_deck(deck), seats[:], [*map(notation, moves)], points)
            for dealer, deck, seats, moves, points in self.match.deals
        ]

    def record(self) -> MatchRecord:
        """The finished match."""
        deals, outcome = self.deals(), self.match.outcome
        seats = b"".join([bytes(deal.seats) for deal in deals])
        first, second = self.clocks
        return MatchRecord(
            self.number,
            self._round,
            1 - self._forfeit.seat if self._forfeit else outcome and outcome.winner,
            self.match.score,
            (
                Timing(seats.count(0), first.spent, first.slowest),
                Timing(seats.count(1), second.spent, second.slowest),
            ),
            self._forfeit,
            pack_deals(deals),
        )

    def _decks(self, game: AnyGame) -> Callable[[int], list[Any]]:
        return partial(decks.deck, self._secret, game, self._round)

    def _begin_deal(self) -> None:
        terms, match = self._terms, self.match
        self.state, self._moves = match.state, match.deals[-1].moves
        self._seeds = decks.turn_seeds(self._secret, match.game, self._round, len(match.deals))
        self._writer = TurnWriter.for_deal(
            match, match_id=self.match_id, move_time_ms=terms.move_time_ms
        )
