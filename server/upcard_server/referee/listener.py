"""The gRPC server at which one seat's bot presents its token."""

from __future__ import annotations

import asyncio
import hmac
import os
import secrets
import shutil
import tempfile
from pathlib import Path
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from upcard.wire import listen, raw_messages
from upcard_server.records import Reason
from upcard_server.referee.faults import Fault
from upcard_server.referee.stream import Stream, parse_request

_OPTIONS = (
    # Otherwise a second server may bind the same port, and take some of the callers.
    ("grpc.so_reuseport", 0),
    # Well over our own limit, so that we see an oversized message and can name the fault.
    ("grpc.max_receive_message_length", 32 * raw_messages.MAX_MESSAGE_BYTES),
    # A bot's library may ping as often as it likes.
    ("grpc.http2.max_ping_strikes", 0),
    ("grpc.keepalive_permit_without_calls", 1),
    # A bot that is paused, by us or by a debugger, cannot answer one.
    *listen.NO_PINGS,
)


_SERVICE, _METHOD = raw_messages.METHOD.strip("/").split("/")
_LONGEST_SOCKET_PATH = 100


class HelloRefused(Fault):
    """A call that is not let in, and the status to end it with."""

    def __init__(
        self, code: grpc.StatusCode, detail: str, reason: Reason = Reason.PROTOCOL
    ) -> None:
        super().__init__(reason, detail)
        self.code = code


def parse_hello(data: Any) -> Any:
    """The `Hello` in a call's first read. Raises `HelloRefused`. Its token is not looked at."""
    try:
        request = parse_request(data)
    except Fault as fault:
        raise HelloRefused(grpc.StatusCode.INVALID_ARGUMENT, fault.detail) from None
    if not request.HasField("hello") or request.answers:
        detail = "did not start with a request that holds a hello and nothing else"
        raise HelloRefused(grpc.StatusCode.INVALID_ARGUMENT, detail)
    if request.hello.protocol_version > raw_messages.PROTOCOL_VERSION:
        detail = (
            f"asked for protocol version {request.hello.protocol_version}; "
            f"this referee speaks up to {raw_messages.PROTOCOL_VERSION}"
        )
        raise HelloRefused(grpc.StatusCode.FAILED_PRECONDITION, detail)
    return request.hello


async def start_server(server: grpc.aio.Server, play: Any) -> None:
    """Serve `Play` as raw bytes, with gRPC's standard health and reflection services."""
    methods: Any = {_METHOD: grpc.stream_stream_rpc_method_handler(play)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(_SERVICE, methods)])
    checker = health.aio.HealthServicer()
    await checker.set(_SERVICE, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checker, server)
    reflection.enable_server_reflection(
        [_SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    await server.start()


class BotListener:
    """Lets in whoever holds the current token, once. It listens on loopback or a unix socket."""

    def __init__(self, unix: bool = False, *, port: int = 0) -> None:
        self._token: bytes | None = None
        self._opened = False
        self.arrivals: asyncio.Queue[Stream] = asyncio.Queue()
        self.handshake_error: Fault | None = None
        """What a caller did wrong. It is held against the bot only if the bot never gets in."""
        self._server = grpc.aio.server(options=_OPTIONS)
        self.socket: Path | None = None
        if unix:
            roomy = len(os.fsencode(tempfile.gettempdir())) + 30 < _LONGEST_SOCKET_PATH
            self.socket = Path(tempfile.mkdtemp("", "upcard-", None if roomy else "/tmp"), "socket")
            self.address = f"unix:{self.socket}"
            self._server.add_insecure_port(self.address)
        else:
            self.address = f"127.0.0.1:{self._server.add_insecure_port(f'127.0.0.1:{port}')}"

    async def open(self) -> None:
        """Start listening, unless it is already."""
        if not self._opened:
            self._opened = True
            await start_server(self._server, self._play)

    async def close(self) -> None:
        """Stop listening, and end every stream."""
        await self._server.stop(None)
        if self.socket:
            shutil.rmtree(self.socket.parent, ignore_errors=True)

    def issue_token(self) -> str:
        """A new token, in place of any earlier one."""
        token = secrets.token_hex(16)
        self._token, self.handshake_error = token.encode(), None
        self.arrivals = asyncio.Queue()
        return token

    async def _play(self, _requests: Any, context: Any) -> None:
        self.handshake_error = Fault(Reason.PROTOCOL, "opened its stream but sent no hello")
        try:
            stream = await self._admit(parse_hello(await context.read()))
        except HelloRefused as refusal:
            self._refused(refusal)
            await context.abort(refusal.code, f"the bot {refusal.detail}")
        else:
            self.arrivals.put_nowait(stream)
            await stream.carry(context)

    async def _admit(self, hello: Any) -> Stream:
        if self._token is None or not hmac.compare_digest(hello.token.encode(), self._token):
            detail = "sent a wrong or used token; send the value of UPCARD_TOKEN, once"
            raise HelloRefused(grpc.StatusCode.UNAUTHENTICATED, detail, Reason.NO_START)
        self._token = None
        return Stream(hello)

    def _refused(self, refusal: HelloRefused) -> None:
        self.handshake_error = refusal
