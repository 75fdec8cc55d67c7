"""The protocol's messages, parsed so that moves stay as bytes.

On the wire an embedded message looks just like a bytes field. Left as bytes, a move can be looked
up in a dict, which is much quicker than reading it field by field.
"""

from __future__ import annotations

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from upcard.v1 import referee_pb2
from upcard.wire.codec import embedder, fixed32_tag, headers

METHOD = "/upcard.v1.RefereeService/Play"
PROTOCOL_VERSION = 1
MAX_MESSAGE_BYTES = 1_000_000
MAX_NOTE_BYTES = 1000

_KEPT_AS_BYTES = ("Move", "PlayedMove", "View")


def _pool() -> Any:
    file = descriptor_pb2.FileDescriptorProto.FromString(referee_pb2.DESCRIPTOR.serialized_pb)
    del file.dependency[:]
    for message in file.message_type:
        for field in message.field:
            # As a string, a note that is not UTF-8 would make its whole message unreadable.
            if field.type_name.endswith(_KEPT_AS_BYTES) or field.name == "note":
                field.type = field.TYPE_BYTES
                field.ClearField("type_name")
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(file.SerializeToString())
    return pool


_POOL = _pool()
PlayRequest: Any = message_factory.GetMessageClass(
    _POOL.FindMessageTypeByName("upcard.v1.PlayRequest")
)
PlayResponse: Any = message_factory.GetMessageClass(
    _POOL.FindMessageTypeByName("upcard.v1.PlayResponse")
)
Turn: Any = message_factory.GetMessageClass(_POOL.FindMessageTypeByName("upcard.v1.Turn"))

_ANSWERS = headers(referee_pb2.PlayRequest, "answers")
_as_move = embedder(referee_pb2.Answer, "move")
_as_note = embedder(referee_pb2.Answer, "note")
_ID_TAG = fixed32_tag(referee_pb2.Answer, "turn_id")


def answer(move: bytes, note: bytes = b"") -> bytes:
    """A serialized `PlayRequest` with this serialized `Move`, up to the turn's `fixed32` id."""
    body = _as_move(move) + (note and _as_note(note)) + _ID_TAG
    return _ANSWERS[len(body) + 4] + body


def holds_only_answers(data: bytes, most: int) -> bool:
    """Whether a serialized `PlayRequest` is only answers, and at most so many. Parses none."""
    tag, at = _ANSWERS[0][0], 0
    for _ in range(most):
        if at >= len(data) or data[at] != tag:
            break
        length = 0
        for place, byte in enumerate(data[at + 1 : at + 6]):
            length |= (byte & 0x7F) << 7 * place
            at += 1
            if byte < 0x80:
                break
        at += 1 + length
    return at == len(data)
