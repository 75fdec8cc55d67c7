"""Plays a match again, and writes a flat row for each move."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from typing import Any, NamedTuple

from upcard.games.cards import write_cards
from upcard.turn import parse_turn
from upcard.v1 import referee_pb2 as pb
from upcard.wire.games import MOVE_BYTES, answer_reader, notation
from upcard_server.audit.claims import NONSENSE
from upcard_server.dataset.sources import ChosenMatch
from upcard_server.dataset.turn_json import turn_fields
from upcard_server.errors import InputError
from upcard_server.league.terms import terms_of
from upcard_server.referee.recorded_turns import recorded_turns
from upcard_server.referee.table import Table
from upcard_server.results.matches import match_id
from upcard_server.results.selection import result_for
from upcard_server.store.leagues import Plan

NONE = "none"
"""No cell is empty or null, since pandas would make it NaN, and whole numbers beside it floats."""

_FIRST_ID = pb.Turn(id=1).SerializeToString()


class MoveRow(NamedTuple):
    """A move, from the side of the bot that made it. docs/data.md explains each column."""

    match: str
    game: str
    deal: int
    number: int
    bot: str
    opponent: str
    seat: int
    dealer: int
    score: int
    opponent_score: int
    hand: str
    table: str
    trump: str
    stock_size: int
    choices: int
    choice: int
    move: str
    points: int
    opponent_points: int
    deal_finished: bool
    final_score: int
    opponent_final_score: int
    result: str
    forfeit: str


def move_rows(
    plan: Plan, match: ChosenMatch, *, turns: bool = False, wire: bool = False
) -> Iterator[dict[str, Any]]:
    """The fields of a `MoveRow` for each move of the chosen seats, and perhaps its turn.

    Raises `InputError` on finding that the rules do not bear the record out.
    """
    name = match_id(plan, match.played.record.number)
    try:
        yield from _rows(name, plan, match, turns, wire)
    except NONSENSE:
        raise InputError(f"{name} does not follow the rules. Run `upcard verify`.") from None


def _rows(
    name: str, plan: Plan, match: ChosenMatch, turns: bool, wire: bool
) -> Iterator[dict[str, Any]]:
    played, deals, seats = match
    record, names = played.record, [plan.entries[bot].name for bot in played.bots]
    terms = terms_of(plan, played.game, record.number, played.bots)
    teller, read_move = terms.rules.teller(names), answer_reader(terms.rules)
    results = result_for(played, 0), result_for(played, 1)
    forfeit = record.forfeit.reason.value if record.forfeit else NONE
    cut_short = len(deals) if record.forfeit else None
    moves, table = [move for deal in deals for move in deal.moves], None
    for stored in recorded_turns(
        name, terms, number=record.number, round_=record.round, moves=moves
    ):
        table, seat, deal = stored.table, stored.seat, deals[stored.deal - 1]
        if seat not in seats:
            continue
        turn, move = parse_turn(stored.data), read_move(MOVE_BYTES[stored.move or ""])
        # From the mover's view alone, so that it has no card which that bot was not shown.
        scene = teller.scene({seat: table.state.view(seat)})
        row = MoveRow(
            match=name,
            game=played.game,
            deal=stored.deal,
            number=stored.number,
            bot=names[seat],
            opponent=names[1 - seat],
            seat=seat,
            dealer=turn.dealer,
            score=turn.score,
            opponent_score=turn.opponent_score,
            hand=write_cards(scene.places[seat].hand) or NONE,
            table=write_cards(scene.middle) or NONE,
            trump=NONE if scene.trump is None else str(scene.trump),
            stock_size=scene.stock,
            choices=len(turn.legal_moves),
            choice=turn.legal_moves.index(move),
            move=notation(move),
            points=deal.points[seat],
            opponent_points=deal.points[1 - seat],
            deal_finished=stored.deal != cut_short,
            final_score=record.score[seat],
            opponent_final_score=record.score[1 - seat],
            result=results[seat],
            forfeit=forfeit,
        )._asdict()
        if turns:
            row |= turn_fields(stored, move)
        if wire:
            row["wire"] = b64encode(_FIRST_ID + stored.data).decode()
        yield row
    if not (_ends_as_recorded(table, match) if table else record.forfeit):
        raise ValueError("it does not end as recorded")


def _ends_as_recorded(table: Table, match: ChosenMatch) -> bool:
    """The turns follow from the secret and the moves, but the outcomes are taken on trust."""
    record, outcome = match.played.record, table.match.outcome
    if record.forfeit:
        ends = outcome is None and record.winner == 1 - record.forfeit.seat
    else:
        ends = outcome is not None and record.winner == outcome.winner
    true, claimed = ([deal._replace(moves=[]) for deal in d] for d in (table.deals(), match.deals))
    return ends and table.match.score == record.score and true == claimed
