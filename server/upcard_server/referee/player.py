"""One seat's bot through a sitting: starting it, asking it, and dismissing it."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

from upcard_server.bots.advice import fix_for
from upcard_server.bots.bot import Bot
from upcard_server.bots.prepare import check_unchanged
from upcard_server.bots.process.bot_process import BotProcess
from upcard_server.bots.process.log import CappedLog
from upcard_server.records import Reason
from upcard_server.referee import responses
from upcard_server.referee.clock import Stopwatch
from upcard_server.referee.faults import BatchTooLong, Fault, blame_memory, crash_fix
from upcard_server.referee.launch import EXIT_SECONDS, Launcher
from upcard_server.referee.listener import BotListener
from upcard_server.referee.reserves import BatchClock, SharedClock
from upcard_server.referee.stream import Stream
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms
from upcard_server.text import count, printable

_EVIDENCE_BYTES = 8000
_PATIENCE_SECONDS = 10
_PATIENCE_TURNS = 4
"""A shared clock can run for many minutes, and a bot that hangs must not be given them. It is
interrupted after a silence of those seconds, or of this many turns' time if that is longer."""

OnAnswer = Callable[[Table, bytes], None]


class Player:
    """A launched bot on the clock. Its process may be replaced many times.

    `seat` is its place in a sitting. At each table it is timed as the seat that is to move.
    """

    forfeits_unstarted = True
    """Whether it answers for matches that have not begun, if it drops out."""
    restartable = True

    def __init__(
        self,
        bot: Bot,
        seat: int,
        terms: Terms,
        unix: bool = False,
        listener: BotListener | None = None,
        fork: bool = False,
    ) -> None:
        self.bot, self.seat, self._terms = bot, seat, terms
        self.log = CappedLog()
        self.pending: list[bytes] = []
        """Serialized responses that go out with the next turns, so that an idle bot stays idle."""
        self.owed: dict[int, Table] = {}
        """The unanswered turns by id, oldest first."""
        self._clock: BatchClock | SharedClock = BatchClock(self.owed)
        self.strikes = 0
        """Forfeits since its last answer."""
        self.rival: Player | None = None
        """The other seat, to be paused while this one is slow to answer."""
        self._launcher = Launcher(bot, self.log, unix=unix, listener=listener, fork=fork)
        self._stream: Stream | None = None
        self._last_id = 0
        self._unsettled: Fault | None = None
        """A fault that waits for an unanswered turn to be charged to."""

    @property
    def running(self) -> bool:
        """Whether a process has said hello and has not been dismissed."""
        return self._stream is not None

    @property
    def shares_clock(self) -> bool:
        """Whether its process has asked for the turns of a batch to be timed as one."""
        return self._stream is not None and self._stream.shared_clock

    @property
    def process(self) -> BotProcess | None:
        """The latest, which may have ended."""
        return self._launcher.process

    async def start(self) -> int:
        """Start a process and wait for its hello. Gives the tables it can take. Raises `Fault`."""
        if self.bot.problem:
            fix = fix_for(self.bot, self.bot.problem, building=True)
            raise Fault(Reason.NO_START, self.bot.problem, fix=fix)
        check_unchanged(self.bot)
        self._pause_rival()
        _, self._stream = await self._launcher.start(on_wait=self._pause_rival)
        return self._stream.max_tables

    def welcome(self, tables: int) -> None:
        """Answer the hello."""
        assert self._stream
        game = self._terms.game.base
        self._stream.send([responses.welcome(game, tables, shared_clock=self.shares_clock)])

    async def ask(self, tables: list[Table], on_answer: OnAnswer) -> None:
        """Send each table's turn, and pass on each answer that comes in time.

        Raises `Fault`, and leaves the unanswered turns in `owed`.
        """
        assert self._stream
        self._resume()
        parts, self.pending = self.pending, []
        owed = self.owed = dict(enumerate(tables, self._last_id + 1))
        shared = self._stream.shared_clock and len(owed) > 1
        clock = self._clock = SharedClock(owed) if shared else BatchClock(owed)
        self._last_id += len(tables)
        parts += [responses.turn(turn_id, table.turn()) for turn_id, table in owed.items()]
        self._stream.send(parts)
        while owed:
            answers, seconds = await self._next_answers(self._stream)
            timed = False
            for answer in answers:
                turn_id = answer.turn_id
                answered = owed.get(turn_id)
                if answered is None:
                    self._unsettled = self._stray(turn_id)
                    break
                move = answer.move
                if note := answer.note:
                    answered.note(note)
                if not move and answer.error:
                    raise Fault(Reason.CRASH, printable(answer.error[:1000]), turn_id)
                if not timed:
                    if not clock.charge(seconds, (each.turn_id for each in answers)):
                        raise self._late(f"took {seconds:.3f} s")
                    timed, self.strikes = True, 0
                del owed[turn_id]
                on_answer(answered, move)

    async def dismiss(self, fault: Fault) -> None:
        """End the process after a fault, and add what it left behind to the fault's detail."""
        process = self.process
        blame_memory(fault, process)
        self._end_stream(responses.dismissal(fault))
        if process is None:
            return
        # A bot that is out of time is busy, and unlikely to read that it has been dismissed.
        exited = await process.wait(0.05 if fault.reason is Reason.TIMEOUT else EXIT_SECONDS)
        if fault.reason is Reason.CRASH:
            error = "" if fault.turn_id is None else fault.detail
            fault.fix = crash_fix(self.bot, process, error)
            if exited and fault.turn_id is None:
                fault.detail = process.ending()
                if process.status == 0 and not fault.fix:
                    fault.fix = "Keep reading responses until one holds a dismissal, and exit then."
            fault.detail = f"{fault.detail}\n{process.last_words()}".strip()
            blame_memory(fault, process)
        process.kill()

    def overloaded(self, fault: Fault) -> bool:
        """Whether a fault, after `dismiss`, may be due only to the size of a shared batch."""
        too_much = isinstance(fault, BatchTooLong) or fault.reason is Reason.MEMORY
        return too_much and isinstance(self._clock, SharedClock)

    async def finish(self) -> None:
        """Tell the bot that its matches are over, and give it a moment to exit."""
        if self._stream:
            self._stream.send(self.pending)
            self._end_stream(responses.FINISHED)
            await self._let_go(EXIT_SECONDS)

    async def close(self) -> None:
        """Leave nothing running."""
        if self._stream:
            self._end_stream(responses.STOPPED)
            await self._let_go(0.1)
        await self._launcher.close()

    def evidence(self) -> str:
        """The log so far, capped for one forfeit."""
        if self.process:
            self.process.drain()
        return self.log.text(_EVIDENCE_BYTES)

    def pause(self) -> None:
        """Give its process no processor time until it is next asked, or dismissed."""
        if self.process:
            self.process.pause()

    def _pause_rival(self) -> None:
        if self.rival and self.rival.bot.sandbox:
            self.rival.pause()

    def _resume(self) -> None:
        if self.process:
            self.process.resume()

    async def _let_go(self, seconds: float) -> None:
        assert self.process
        self._resume()
        await self.process.wait(seconds)

    async def _next_answers(self, stream: Stream) -> tuple[Any, float]:
        process = self.process
        if self._unsettled:
            raise self._unsettled
        move_time = self._terms.move_time_ms / 1000
        # Its ticks must suit the move time alone, since the reserve may have run out.
        watch = Stopwatch(
            move_time or self._terms.reserve_ms / 1000, process.pid if process else None
        )
        while True:
            request = await watch.tick(stream.inbox)
            if isinstance(request, Fault):
                raise request
            if request is not None and request.HasField("hello"):
                raise Fault(Reason.PROTOCOL, "sent a second hello")
            if request is not None and (answers := request.answers[:]):
                return answers, watch.used
            self._pause_rival()
            if watch.used > move_time and self._clock.expired(watch.used):
                if process and process.status is not None:
                    raise Fault(Reason.CRASH, process.ending())
                raise self._late(f"no answer after {watch.used:.3f} s")
            if isinstance(self._clock, SharedClock) and watch.used > self._patience():
                turns = count(len(self.owed), "turn")
                detail = f"no answer after {watch.used:.0f} s with {turns} open"
                self.log.note(f"{detail}; a new process gets them one at a time")
                raise BatchTooLong(Reason.TIMEOUT, detail)

    def _patience(self) -> float:
        turn = (self._terms.move_time_ms + self._terms.reserve_ms) / 1000
        # With a margin, so that a batch of so few turns meets its own clock first.
        return max(_PATIENCE_SECONDS, _PATIENCE_TURNS * turn) + 0.1 if self.restartable else inf

    def _late(self, what: str) -> Fault:
        """It names no turn: the answer that came late may have been waiting for another."""
        return Fault(Reason.TIMEOUT, f"{what}; it had {self._clock.allowance()}")

    def _stray(self, turn_id: int) -> Fault:
        known = 0 < turn_id <= self._last_id
        why = "had been answered already" if known else "was never sent"
        return Fault(Reason.PROTOCOL, f"answered turn {turn_id}, which {why}")

    def _end_stream(self, dismissal: bytes) -> None:
        if self._stream:
            self._stream.send([dismissal])
            self._stream.close()
            self._stream = self._unsettled = None
