"""Runs a practice sitting in a worker, and joins the entrant's stream to it."""

from __future__ import annotations

import asyncio
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import grpc
from grpc import StatusCode

from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard_server.competition.practice.admission import CallRefused
from upcard_server.errors import InputError, RefereeError
from upcard_server.workers.events import Invitation
from upcard_server.workers.jobs import SittingJob
from upcard_server.workers.local_pool import run_one

WRITE_SECONDS = 30

_log = logging.getLogger(__name__)


def run_sitting(job: SittingJob, invited: Future[Invitation | None], stop: threading.Event) -> None:
    """Run the job in a worker until it is over or unwanted. Its records are thrown away."""
    try:
        for event in run_one(job, stop):
            if isinstance(event, Invitation):
                invited.set_result(event)
    except (InputError, RefereeError) as error:
        _log.error("a practice sitting failed: %s", error)
    finally:
        if not invited.done():
            invited.set_result(None)


async def relay(context: Any, hello: Any, invited: Future[Invitation | None]) -> None:
    """Move bytes between the entrant and the sitting until the sitting ends the stream."""
    invitation = await asyncio.wrap_future(invited)
    if invitation is None:
        detail = "the house bot could not be started. Tell the host."
        raise CallRefused(StatusCode.FAILED_PRECONDITION, detail)
    ours = pb.Hello(token=invitation.token, max_tables=hello.max_tables)
    options = [("grpc.enable_http_proxy", 0)]
    async with grpc.aio.insecure_channel(invitation.address, options) as channel:
        call: Any = channel.stream_stream(raw_messages.METHOD)()
        await call.write(pb.PlayRequest(hello=ours).SerializeToString())
        requests = asyncio.create_task(_pass_requests(context, call))
        try:
            async for data in call:
                await asyncio.wait_for(context.write(data), WRITE_SECONDS)
        finally:
            requests.cancel()


async def _pass_requests(context: Any, call: Any) -> None:
    # A write fails once the sitting has ended its stream, which the reader of responses finds out.
    with suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
        while (data := await context.read()) is not grpc.aio.EOF:
            await call.write(data)
        await call.done_writing()
