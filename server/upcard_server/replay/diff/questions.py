"""Draws turns from all over a league, as each seat met them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from upcard.games import Move
from upcard.games.base import AnyGame, Points
from upcard.v1 import referee_pb2 as pb
from upcard.wire.turns import TurnWriter
from upcard_server.games.loading import rules_of
from upcard_server.league.stored_turns import stored_turns
from upcard_server.records import MatchRecord
from upcard_server.referee import responses
from upcard_server.results.matches import match_id
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import MATCH, PlayedMatch, numbered_matches

MAX_BYTES = 50_000_000
"""Of one game's turns, which are all in memory."""
_GOLDEN = 2_654_435_761
"""Its multiples, modulo 2 ** 32, spread evenly, and in the same order each time."""


@dataclass(eq=False, slots=True)
class Question:
    """A stored turn, with what is needed to judge an answer to it and to describe it."""

    game: str
    match: str
    deal: int
    move: int
    seat: int
    data: bytes
    """The serialized `Turn`, as `upcard reproduce` sends it."""
    view: Any
    legal: list[Move]
    results: list[bytes]
    """Serialized responses on the deals that have ended since the seat's last turn."""
    counts: bool = False
    """It does not if the move is forced, or if the same turn has come before."""


@dataclass
class Script:
    """All that one seat was sent in one match, in order. So a bot's memory finds it whole."""

    match_id: int
    questions: list[Question] = field(default_factory=list)
    results: list[bytes] = field(default_factory=list)
    """The responses after its last turn."""


def draw_scripts(db: Database, plan: Plan, game: str, turns: int) -> list[Script]:
    """Scripts in which that many turns count, or as many as there are."""
    scripts: list[Script] = []
    seen, size = set[bytes](), 0
    for match in _spread(db, plan, game, turns):
        for script in _scripts(plan, match, len(scripts) + 1):
            scripts.append(script)
            for asked, question in enumerate(script.questions, 1):
                question.counts = len(question.legal) > 1 and question.data not in seen
                if question.counts:
                    seen.add(question.data)
                size += len(question.data)
                if len(seen) == turns or size > MAX_BYTES:
                    script.questions[asked:], script.results = [], []
                    return scripts
    return scripts


def _spread(db: Database, plan: Plan, game: str, most: int) -> Iterator[PlayedMatch]:
    query = sa.select(MATCH.c.number).where(
        MATCH.c.league_id == plan.league.id,
        MATCH.c.game == game,
        (MATCH.c.moves0 + MATCH.c.moves1 > 0) | (MATCH.c.forfeit_reason != "no_start"),
    )
    order = sa.cast(MATCH.c.number, sa.BigInteger) * _GOLDEN % 2**32
    with db.reading() as session:
        numbers = list(session.connection().scalars(query.order_by(order).limit(most)))
    for number in numbers:
        yield from numbered_matches(db, plan.league.id, [number])


def _scripts(plan: Plan, match: PlayedMatch, first_id: int) -> list[Script]:
    """One for each seat."""
    name, scripts = match_id(plan, match.record.number), [Script(first_id), Script(first_id + 1)]

    def on_deal_end(writer: TurnWriter, points: Points) -> None:
        for seat, script in enumerate(scripts):
            result = pb.DealResult.FromString(writer.result(seat, points))
            result.match_id = script.match_id
            script.results.append(pb.PlayResponse(deal_results=[result]).SerializeToString())

    for turn in stored_turns(plan, match, on_deal_end):
        script, state = scripts[turn.seat], turn.table.state
        script.questions.append(
            Question(
                game=match.game,
                match=name,
                deal=turn.deal,
                move=turn.number,
                seat=turn.seat,
                data=turn.data,
                view=state.view(turn.seat),
                legal=state.legal_moves(),
                results=script.results,
            )
        )
        script.results = []
    rules = rules_of(plan.league.spec(match.game))
    for seat, script in enumerate(scripts):
        script.results.append(_match_result(rules, script.match_id, seat, match.record))
    return scripts


def _match_result(rules: AnyGame, id_: int, seat: int, record: MatchRecord) -> bytes:
    # A forfeit's detail may quote another bot's code or log.
    forfeit = record.forfeit and record.forfeit._replace(detail="")
    return responses.match_result(rules, id_, seat, record._replace(forfeit=forfeit))
