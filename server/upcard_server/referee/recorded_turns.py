"""Writes a recorded match's turns again, with the table that wrote them the first time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from upcard.games.base import Points
from upcard.v1 import referee_pb2 as pb
from upcard.wire.games import MOVE_BYTES
from upcard.wire.turns import TurnWriter
from upcard_server.errors import InputError
from upcard_server.records import Forfeit
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms

OnDealEnd = Callable[[TurnWriter, Points], None]


class StoredTurn(NamedTuple):
    """A turn of a stored match, and what became of it: a move or a forfeit."""

    table: Table
    """The match, played again up to this turn. It moves on when the next turn is taken."""
    deal: int
    number: int
    """Within its deal, from 1. The turn's history is shorter if the seat did not notice a move."""
    seat: int
    data: bytes
    """The serialized `Turn`, but for its id."""
    move: str | None
    forfeit: Forfeit | None

    @property
    def message(self) -> pb.Turn:
        """The turn as the first of a stream."""
        message = pb.Turn.FromString(self.data)
        message.id = 1
        return message


def recorded_turns(
    name: str,
    terms: Terms,
    *,
    number: int,
    round_: int,
    moves: Iterable[str],
    forfeit: Forfeit | None = None,
    on_deal_end: OnDealEnd = lambda *_: None,
) -> Iterator[StoredTurn]:
    """Each turn of the match called `name`, in order. `moves` are those of all its deals.

    They are as they were sent, seeds included, but for what no record holds: `match_id` is 1, and
    the reserve is full. A turn that was forfeited comes last, and is the very one that was sent.
    """
    table = Table(terms, 1, number, round_, on_deal_end)
    broken = InputError(f"{name} does not follow the rules. Run `upcard verify`.")

    def turn(data: bytes, move: str | None, forfeit: Forfeit | None) -> StoredTurn:
        deals = table.match.deals
        place = len(deals), len(deals[-1].moves) + 1, table.state.to_move
        return StoredTurn(table, *place, data, move, forfeit)

    for move in moves:
        if table.over or not isinstance(move, str):
            raise broken
        yield turn(table.turn(), move, None)
        if table.answer(MOVE_BYTES[move]):
            raise broken
    if forfeit and forfeit.turn:
        if table.over:
            raise broken
        table.turn()
        yield turn(forfeit.turn, None, forfeit)
