"""Prepares the turn on which a bot forfeited for its entrant's page, as that seat saw it."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import NamedTuple

from google.protobuf.json_format import MessageToDict

from upcard.games.base import GameError
from upcard.v1 import referee_pb2 as pb
from upcard.wire.games import read_move
from upcard_server.competition.evidence import Forfeited
from upcard_server.errors import InputError
from upcard_server.games.loading import rules_of
from upcard_server.records import unpack_deals
from upcard_server.web.frames import Json, TooLong, frames


class FailingTurn(NamedTuple):
    """Nothing in it comes from outside the seat's own views."""

    deal: int
    move: int
    legal: list[str]
    view: str
    """The view that the bot was sent, as JSON."""
    table: Json | None
    """A match of one frame, for table.js. None if the game's rules cannot draw it."""


def failing_turn(lost: Forfeited) -> FailingTurn | None:
    """The turn that the bot owed an answer to, if there was one."""
    if not lost.forfeit.turn:
        return None
    turn = pb.Turn.FromString(lost.forfeit.turn)
    legal = [str(read_move(move)) for move in turn.legal_moves]
    return FailingTurn(turn.deal, len(turn.history) + 1, legal, _view(turn), _table(lost))


def _view(turn: pb.Turn) -> str:
    kind = turn.WhichOneof("view")
    if kind == "generic":
        return json.dumps(json.loads(turn.generic.json), indent=2, ensure_ascii=False)
    view = MessageToDict(getattr(turn, kind), preserving_proto_field_name=True) if kind else {}
    return json.dumps(view, indent=2)


def _table(lost: Forfeited) -> Json | None:
    told = None
    with suppress(GameError, InputError, TooLong, ValueError):
        rules, deals = rules_of(lost.league.spec(lost.match.game)), lost.match.record.deals
        told = frames(rules, unpack_deals(deals), lost.names, seat=lost.forfeit.seat)
    if not told or not told["deals"]:
        return None
    deal = told["deals"][-1]
    last = deal["frames"][-1]
    frame = {"words": last["words"], "scene": last.get("after", last["scene"])}
    used = (row for view in frame["scene"].get("views", ()) for row in view or ())
    rows = {row: told["rows"][row] for row in used}
    return told | {"deals": [deal | {"frames": [frame], "scoring": None}], "rows": rows}
