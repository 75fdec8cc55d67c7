"""Writes a bot's answers."""

from __future__ import annotations

from upcard.games import Move
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard.wire.codec import Memo, fixed32
from upcard.wire.games import MOVE_BYTES

_CUT = "…".encode()
_request = Memo["Move | str", bytes](lambda move: raw_messages.answer(MOVE_BYTES[move])).__getitem__


def answer_request(move: Move | str, turn_id: int) -> bytes:
    """The serialized `PlayRequest` that answers a turn with whatever `choose` returned."""
    try:
        return _request(move) + fixed32(turn_id)
    except (KeyError, TypeError, ValueError):
        # A bare card reads as a move. Anything else is for the referee to refuse, by name.
        return _request(str(move)) + fixed32(turn_id)


def noted_request(move: Move | str, turn_id: int, note: bytes) -> bytes:
    """The same with a note."""
    try:
        data = MOVE_BYTES[move]
    except (KeyError, TypeError, ValueError):
        data = MOVE_BYTES[str(move)]
    return raw_messages.answer(data, note) + fixed32(turn_id)


def error_request(error: str, turn_id: int, note: bytes) -> bytes:
    """The request that sends an error in place of a move."""
    error = error[:1000].encode(errors="replace").decode()
    answer = pb.Answer(turn_id=turn_id, error=error, note=note.decode())
    return pb.PlayRequest(answers=[answer]).SerializeToString()


def cut_note(note: bytes) -> bytes:
    """A note within its limit. One that was too long ends in an ellipsis."""
    if len(note) <= raw_messages.MAX_NOTE_BYTES:
        return note
    kept = note[: raw_messages.MAX_NOTE_BYTES - len(_CUT)]
    return kept.decode(errors="ignore").encode() + _CUT
