"""One bot's gRPC stream, as a queue in each direction."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from upcard.wire import raw_messages
from upcard_server.limits import MAX_TABLES
from upcard_server.records import Reason
from upcard_server.referee.faults import Fault
from upcard_server.referee.notes import note_text

_SEND_BYTES = 400_000
"""A batch is cut into messages of at most this size. The largest turn is under 200 kB."""
_BACKLOG = 16
"""Requests held for the referee. Beyond it, gRPC's flow control makes the bot wait."""


def parse_request(data: Any) -> Any:
    """The `PlayRequest` that `read` gave, with its moves left as bytes. Raises `Fault`."""
    if data is grpc.aio.EOF:
        raise Fault(Reason.CRASH, "closed its stream")
    if len(data) > raw_messages.MAX_MESSAGE_BYTES:
        data = _with_notes_cut(data)
    try:
        return raw_messages.PlayRequest.FromString(data)
    except (DecodeError, UnicodeDecodeError):
        raise Fault(Reason.PROTOCOL, "sent a message that is not a PlayRequest") from None


def _with_notes_cut(data: bytes) -> bytes:
    """An oversized request is forgiven if only its notes make it so. Raises `Fault`."""
    limit = raw_messages.MAX_MESSAGE_BYTES
    # Parsed, millions of empty answers would take many times their size.
    if raw_messages.holds_only_answers(data, MAX_TABLES):
        with suppress(DecodeError, UnicodeDecodeError):
            request = raw_messages.PlayRequest.FromString(data)
            for answer in request.answers:
                answer.note = note_text(answer.note).encode()
            cut: bytes = request.SerializeToString()
            if len(cut) - sum(len(answer.note) for answer in request.answers) <= limit:
                return cut
    raise Fault(Reason.PROTOCOL, f"sent a message of {len(data):,} bytes; the limit is {limit:,}")


class Stream:
    """A bot that has said hello. Nothing here waits for the bot, so no bot can stall its caller."""

    def __init__(self, hello: Any) -> None:
        self.max_tables: int = max(hello.max_tables, 1)
        self.shared_clock: bool = hello.shared_clock
        self.inbox: asyncio.Queue[Any] = asyncio.Queue(_BACKLOG)
        """Each `PlayRequest`, and at the last a `Fault`."""
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._ended = asyncio.Event()
        self._reader: asyncio.Task[None] | None = None

    def send(self, parts: Sequence[bytes]) -> None:
        """Send serialized `PlayResponse` messages, merged into as few as their size allows."""
        if len(parts) > 1 and sum(map(len, parts)) > _SEND_BYTES:
            self.send(parts[: len(parts) // 2])
            self.send(parts[len(parts) // 2 :])
        elif parts:
            self._outbox.put_nowait(b"".join(parts))

    def close(self) -> None:
        """End the stream after what has been sent."""
        self._outbox.put_nowait(None)
        if self._reader:
            self._reader.cancel()

    @property
    def over(self) -> bool:
        """Whether the call has ended."""
        return self._ended.is_set()

    async def ended(self, seconds: float) -> None:
        """Wait, for at most that long, until the call is over."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._ended.wait(), seconds)

    async def carry(self, context: Any) -> None:
        """Move messages both ways until the stream ends."""
        context.add_done_callback(lambda _: self._ended.set())
        # A task of its own: gRPC cancels this coroutine when a bot dies, which must be reported.
        self._reader = asyncio.create_task(self._read(context))
        # A write fails once the bot has gone, which the reader is about to report.
        with suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
            while (data := await self._outbox.get()) is not None:
                await context.write(data)

    async def _read(self, context: Any) -> None:
        try:
            while True:
                await self.inbox.put(parse_request(await context.read()))
        except Fault as fault:
            await self.inbox.put(fault)
        except grpc.aio.BaseError:
            await self.inbox.put(Fault(Reason.CRASH, "closed its stream"))
