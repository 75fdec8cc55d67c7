"""The gRPC server at which a bot on an entrant's own machine plays a house bot, unrated."""

from __future__ import annotations

import asyncio
import logging
import os
import socket
import threading
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

import grpc
from grpc import StatusCode

from upcard.wire import raw_messages
from upcard_server.casual import practice_terms
from upcard_server.competition.practice.admission import CallRefused, admit, job_for, read_hello
from upcard_server.competition.practice.sitting import join_sitting, run_sitting
from upcard_server.errors import InputError
from upcard_server.network import Tls, host_and_port, require_tls_off_loopback
from upcard_server.referee.listener import start_server
from upcard_server.store.database import Database
from upcard_server.workers.events import Invitation

MAX_STREAMS = 8
MAX_STREAMS_EACH = 2
MAX_CALLS = 256
"""Including those that have yet to say hello."""
RECHECK_SECONDS = 5.0
"""How long a stream can outlive its token."""

_log = logging.getLogger(__name__)


class PracticeServer:
    """Serves from a thread of its own while it is entered."""

    def __init__(self, db: Database, host: str, port: int, tls: Tls | None) -> None:
        require_tls_off_loopback(host, tls)
        self._db, self._host, self.port, self._tls = db, host, port, tls
        self._places: Counter[int | None] = Counter()
        self._pools = ThreadPoolExecutor(MAX_STREAMS, "practice")
        self._started: Future[None] = Future()
        self._stopping: Future[None] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self) -> PracticeServer:
        self._thread.start()
        self._started.result()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set_result(None)
        self._thread.join()

    @property
    def streams(self) -> int:
        """How many places are taken. A place is free again once its processes have gone."""
        return sum(list(self._places.values()))

    async def _serve(self) -> None:
        try:
            server = await self._listen()
        except Exception as error:
            self._started.set_exception(error)
            return
        self._started.set_result(None)
        await asyncio.wrap_future(self._stopping)
        await server.stop(None)
        await asyncio.to_thread(self._pools.shutdown)

    async def _listen(self) -> grpc.aio.Server:
        options = [
            *practice_terms.keepalive(),
            ("grpc.so_reuseport", 0),
            ("grpc.max_receive_message_length", raw_messages.MAX_MESSAGE_BYTES),
            ("grpc.http2.max_ping_strikes", 0),
            ("grpc.max_connection_idle_ms", 60_000),
        ]
        server = grpc.aio.server(options=options, maximum_concurrent_rpcs=MAX_CALLS)
        address = host_and_port(self._host, self.port)
        try:
            # gRPC does not say why it cannot bind.
            family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
            socket.create_server((self._host, self.port), family=family).close()
            if self._tls:
                pair = self._tls.key.read_bytes(), self._tls.certificate.read_bytes()
                self.port = server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
            else:
                self.port = server.add_insecure_port(address)
        except (OSError, OverflowError, RuntimeError) as error:
            code = getattr(error, "errno", None)
            cause = os.strerror(code) if code else str(error).rstrip(".")
            raise InputError(
                f"cannot listen for practice on {address}: {cause}. Choose another port or host."
            ) from None
        await start_server(server, self._play)
        return server

    async def _play(self, _requests: Any, context: Any) -> None:
        try:
            await self._converse(context)
        except CallRefused as refusal:
            await context.abort(refusal.code, refusal.detail)
        except Exception as error:
            # gRPC would pass the error's text, with the host's paths in it, to the caller.
            if not context.done() and not isinstance(error, grpc.aio.BaseError | TimeoutError):
                _log.error("a practice stream failed: %r", error)
            await context.abort(StatusCode.UNAVAILABLE, "the server cannot go on. Try again.")

    async def _converse(self, context: Any) -> None:
        hello = await read_hello(context)
        who = await asyncio.to_thread(admit, self._db, hello.token)
        job, terms = await asyncio.to_thread(job_for, self._db, dict(context.invocation_metadata()))
        await context.send_initial_metadata([(k, quote(v, ',:="{}')) for k, v in terms.items()])
        if not job.matches:
            return
        self._take_place(who)
        invited: Future[Invitation | None] = Future()
        invited.set_running_or_notify_cancel()
        stop = threading.Event()
        hosting = asyncio.wrap_future(self._pools.submit(run_sitting, job, invited, stop))
        hosting.add_done_callback(lambda _: self._places.subtract([who]))
        relaying = asyncio.create_task(join_sitting(context, hello, invited))
        try:
            while not (await asyncio.wait([relaying], timeout=RECHECK_SECONDS))[0]:
                await asyncio.to_thread(admit, self._db, hello.token)
            relaying.result()
        finally:
            relaying.cancel()
            stop.set()
        # So that the place is free by the time that the entrant asks for the next.
        await asyncio.shield(hosting)

    def _take_place(self, who: int | None) -> None:
        if self._places[who] >= MAX_STREAMS_EACH:
            detail = f"you have {MAX_STREAMS_EACH} practice streams open already. End one."
            raise CallRefused(StatusCode.RESOURCE_EXHAUSTED, detail)
        if self.streams >= MAX_STREAMS:
            detail = f"all {MAX_STREAMS} practice places are taken. Try again in a minute."
            raise CallRefused(StatusCode.RESOURCE_EXHAUSTED, detail)
        self._places[who] += 1
