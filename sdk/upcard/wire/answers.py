"""Writes a bot's answers."""

from __future__ import annotations

from upcard.games import Move
from upcard.wire import raw_messages
from upcard.wire.codec import Memo, fixed32
from upcard.wire.games import MOVE_BYTES

_request = Memo["Move | str", bytes](lambda move: raw_messages.answer(MOVE_BYTES[move])).__getitem__


def answer_request(move: Move | str, turn_id: int) -> bytes:
    """The serialized `PlayRequest` that answers a turn with whatever `choose` returned."""
    try:
        return _request(move) + fixed32(turn_id)
    except (KeyError, TypeError, ValueError):
        # A bare card reads as a move. Anything else is for the referee to refuse, by name.
        return _request(str(move)) + fixed32(turn_id)
