"""Runs a practice sitting in a worker, and joins the entrant's stream to it."""

from __future__ import annotations

import asyncio
import logging
import threading
from concurrent.futures import Future
from typing import Any

import grpc
from grpc import StatusCode

from upcard.wire import raw_messages
from upcard_server.casual.relay import NO_PROXY, hello, relay
from upcard_server.competition.practice.admission import CallRefused
from upcard_server.errors import InputError, RefereeError
from upcard_server.referee.game_fault import GameFault
from upcard_server.text import printable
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
            elif isinstance(event, GameFault) and event.steps:
                _log.error("a practice match is dropped, since %s", printable(str(event)))
    except (InputError, RefereeError) as error:
        _log.error("a practice sitting failed: %s", error)
    finally:
        if not invited.done():
            invited.set_result(None)


async def join_sitting(context: Any, theirs: Any, invited: Future[Invitation | None]) -> None:
    """Move bytes between the entrant and the sitting until the sitting ends the stream.

    `theirs` is the entrant's hello.
    """
    invitation = await asyncio.wrap_future(invited)
    if invitation is None:
        detail = "the house bot could not be started. Tell the host."
        raise CallRefused(StatusCode.FAILED_PRECONDITION, detail)
    async with grpc.aio.insecure_channel(invitation.address, NO_PROXY) as channel:
        await relay(
            channel.stream_stream(raw_messages.METHOD)(),
            hello(invitation.token, theirs.max_tables, shared_clock=theirs.shared_clock),
            context.read,
            lambda data: asyncio.wait_for(context.write(data), WRITE_SECONDS),
        )
