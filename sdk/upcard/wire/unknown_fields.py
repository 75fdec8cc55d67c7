"""Messages as a later release might write them, with fields that this one does not have."""

from __future__ import annotations

from upcard.v1 import referee_pb2 as pb

# Field 1000 as a number, 1001 as bytes, 1002 in 64 bits and 1003 in 32: every wire type.
_FIELDS = b"\xc0\x3e\x07" + b"\xca\x3e\x03new" + b"\xd1\x3e12345678" + b"\xdd\x3e1234"
_ENUM_VALUE = 99


def future_turn(data: bytes) -> bytes:
    """The serialized turn, with unknown fields in it and in its parts."""
    turn = pb.Turn.FromString(data)
    view = getattr(turn, turn.WhichOneof("view") or "")
    rules = [] if turn.HasField("generic") else [view.rules]
    for message in (turn, view, *rules, *turn.history, *turn.legal_moves):
        message.MergeFromString(_FIELDS)
    return turn.SerializeToString()


def future_result(result: pb.MatchResult) -> bytes:
    """A serialized `PlayResponse` with the result, given unknown fields and enum values."""
    response = pb.PlayResponse(match_results=[result])
    for field in ("verdict", "forfeit"):
        setattr(response.match_results[0], field, _ENUM_VALUE)
    response.match_results[0].MergeFromString(_FIELDS)
    return response.SerializeToString() + _FIELDS
