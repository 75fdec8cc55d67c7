"""Joins a bot's stream to a referee elsewhere. Both ends of a practice connection do so."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import grpc

from upcard.v1 import referee_pb2 as pb

NO_PROXY = [("grpc.enable_http_proxy", 0)]
"""Options for a channel to a worker on this machine."""


def hello(token: str, max_tables: int = 1, *, shared_clock: bool = False) -> bytes:
    """A stream's first request."""
    message = pb.Hello(token=token, max_tables=max_tables, shared_clock=shared_clock)
    return pb.PlayRequest(hello=message).SerializeToString()


async def relay(
    call: Any,
    first: bytes,
    read_request: Callable[[], Awaitable[Any]],
    write_response: Callable[[bytes], Awaitable[None]],
) -> None:
    """Move bytes both ways until the referee ends `call`. The requests end at `grpc.aio.EOF`."""

    async def pass_requests() -> None:
        # A write fails once the call is over, which the reader of responses reports.
        with suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
            await call.write(first)
            while (data := await read_request()) is not grpc.aio.EOF:
                await call.write(data)
            await call.done_writing()

    requests = asyncio.create_task(pass_requests())
    try:
        async for data in call:
            await write_response(data)
    finally:
        requests.cancel()
