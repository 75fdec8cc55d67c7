"""A seat whose player the referee does not start: a person, or a bot on another machine."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from upcard_server.bots.bot import Bot
from upcard_server.records import DealRecord, Reason
from upcard_server.referee.faults import Fault
from upcard_server.referee.launch import START_SECONDS
from upcard_server.referee.listener import BotListener
from upcard_server.referee.player import OnAnswer, Player
from upcard_server.referee.stream import Stream
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms

_NOBODY = Bot("guest", "", "", Path(), "", Path())


class Guest(Player):
    """Connects once, by an address and a token that `invite` is given. It cannot be restarted."""

    forfeits_unstarted = restartable = False

    def __init__(
        self,
        seat: int,
        terms: Terms,
        invite: Callable[[str, str], None],
        listener: BotListener | None = None,
    ) -> None:
        super().__init__(_NOBODY, seat, terms, listener=listener)
        self._invite = invite
        self._seated: Stream | None = None

    async def start(self) -> int:
        if self._seated:
            raise Fault(Reason.CRASH, "its connection ended while this match was open")
        listener = await self._launcher.listen()
        self._invite(listener.address, listener.issue_token())
        try:
            self._seated = await asyncio.wait_for(listener.arrivals.get(), START_SECONDS)
        except TimeoutError:
            raise Fault(Reason.NO_START, f"no hello within {START_SECONDS} s") from None
        self._stream = self._seated
        return self._stream.max_tables

    async def dismiss(self, fault: Fault) -> None:
        # No later process will be sent the results of the matches that ended before the fault.
        if self._stream:
            self._stream.send(self.pending)
            self.pending = []
        await super().dismiss(fault)

    async def close(self) -> None:
        # After a fault, too, its dismissal must get out before the listener shuts.
        if not self.running:
            await self._let_go(1)
        await super().close()

    async def _let_go(self, seconds: float) -> None:
        if self._seated:
            await self._seated.ended(seconds)


class Untimed(Guest):
    """A guest with no clock."""

    async def _next_answers(self, stream: Stream) -> tuple[Any, float]:
        if self._unsettled:
            raise self._unsettled
        request = await stream.inbox.get()
        if isinstance(request, Fault):
            raise request
        return request.answers, 0.0


class Person(Untimed):
    """Somebody at a browser. `on_turn` gets the deals so far, decks and all, before each turn."""

    def __init__(
        self,
        seat: int,
        terms: Terms,
        invite: Callable[[str, str], None],
        on_turn: Callable[[list[DealRecord]], None],
    ) -> None:
        super().__init__(seat, terms, invite)
        self._on_turn = on_turn

    async def ask(self, tables: list[Table], on_answer: OnAnswer) -> None:
        for table in tables:
            self._on_turn(table.deals())
        await super().ask(tables, on_answer)
