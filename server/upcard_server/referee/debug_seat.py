"""The seat of a bot that its author starts and stops by hand, perhaps in a debugger."""

from __future__ import annotations

import errno
import os
import socket
from collections.abc import Callable
from typing import Any

import grpc

from upcard.wire import listen
from upcard_server.errors import InputError
from upcard_server.records import Reason
from upcard_server.referee import responses
from upcard_server.referee.faults import Fault
from upcard_server.referee.guest import Untimed
from upcard_server.referee.launch import EXIT_SECONDS
from upcard_server.referee.listener import BotListener, HelloRefused
from upcard_server.referee.player import OnAnswer
from upcard_server.referee.stream import Stream
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms

_HANDOVER_SECONDS = 2
"""How long a new process waits for the one that an IDE's restart button is ending."""
_STOP_BUTTONS = ("KeyboardInterrupt", "bdb.BdbQuit")
"""What the Python SDK sends as its error when the bot is stopped in the middle of a move."""


class Disconnected(Exception):
    """The bot has gone. That ends its sitting, with no result for the matches that were open."""


class DebugListener(BotListener):
    """Lets in one bot after another, at a fixed port and with a fixed token."""

    def __init__(self, port: int, on_refusal: Callable[[str], None]) -> None:
        try:
            # gRPC does not say why it cannot bind.
            socket.create_server((listen.HOST, port)).close()
            super().__init__(port=port)
        except (OSError, RuntimeError) as error:
            code = getattr(error, "errno", None)
            cause = os.strerror(code) if code and code != errno.EADDRINUSE else "it is in use"
            raise InputError(
                f"cannot listen on {listen.HOST}:{port}: {cause}. If another `upcard listen` is "
                "running, use that one or stop it. Or else choose another --port."
            ) from None
        self._on_refusal = on_refusal
        self.seated: Stream | None = None

    async def _admit(self, hello: Any) -> Stream:
        if hello.token != listen.TOKEN:
            detail = f'sent a wrong token; set UPCARD_TOKEN to "{listen.TOKEN}", and send its value'
            raise HelloRefused(grpc.StatusCode.UNAUTHENTICATED, detail)
        if self.seated:
            await self.seated.ended(_HANDOVER_SECONDS)
        if self.seated and not self.seated.over:
            detail = "came while another is still connected, perhaps at a breakpoint; stop that one"
            raise HelloRefused(grpc.StatusCode.RESOURCE_EXHAUSTED, detail)
        self.seated = Stream(hello)
        return self.seated

    def _refused(self, refusal: HelloRefused) -> None:
        self._on_refusal(refusal.detail)


class DebugGuest(Untimed):
    """One connection, which outlasts a sitting, so that one process can play from both seats."""

    def __init__(self, listener: DebugListener, stream: Stream, terms: Terms) -> None:
        super().__init__(0, terms, lambda _address, _token: None, listener)
        self._listener = listener
        self._stream = self._seated = stream
        self._welcomed = False

    async def start(self) -> int:
        if not self._stream:
            raise Disconnected
        return self._stream.max_tables

    def welcome(self, tables: int) -> None:
        if not self._welcomed:
            super().welcome(tables)
        self._welcomed = True

    async def ask(self, tables: list[Table], on_answer: OnAnswer) -> None:
        try:
            await super().ask(tables, on_answer)
        except Fault as fault:
            stopped = fault.turn_id is None or fault.detail.startswith(_STOP_BUTTONS)
            if fault.reason is Reason.CRASH and stopped:
                raise Disconnected from None
            raise

    async def finish(self) -> None:
        """It stays for the next sitting."""

    async def close(self) -> None:
        """It stays for the next sitting."""

    async def leave(self, *, finished: bool) -> None:
        """Dismiss it, and free the seat."""
        if self._listener.seated is self._seated:
            self._listener.seated = None
        if self._stream:
            self._stream.send(self.pending)
            self._end_stream(responses.FINISHED if finished else responses.STOPPED)
        # Or the listener might shut before the dismissal is out.
        await self._let_go(EXIT_SECONDS)
