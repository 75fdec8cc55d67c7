"""Gets one bot's answers to stored turns, on the clock, whatever it does wrong."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from upcard.games import Move
from upcard.games.cards import MalformedMove
from upcard.v1 import referee_pb2 as pb
from upcard.wire.games import answer_reader
from upcard_server.bots.bot import Bot
from upcard_server.errors import InputError
from upcard_server.records import Reason
from upcard_server.referee.faults import Fault
from upcard_server.referee.notes import note_text
from upcard_server.referee.player import Player
from upcard_server.referee.reserves import MatchClock
from upcard_server.referee.table import Table
from upcard_server.referee.terms import Terms
from upcard_server.replay.diff.questions import Question, Script

MAX_RESTARTS = 10
MAX_TIMEOUTS = 2
"""After so many of either, the bot is asked no more. Each costs a start, or the whole clock."""
_MOST_TABLES = 256


class Answer(NamedTuple):
    """A legal move, or else a fault."""

    move: Move | None
    fault: Fault | None = None
    note: str | None = None

    def agrees_with(self, other: Answer) -> bool:
        """Whether it is the same move, or the same kind of fault."""
        if self.fault and other.fault:
            return self.fault.reason is other.fault.reason
        return self.move == other.move


Answers = dict[Question, Answer]
"""A turn is missing if the bot had too many faults before it."""


@dataclass(eq=False)
class _OpenTurn:
    """As much of a `Table` as a `Player` uses."""

    question: Question
    match_id: int | None
    terms: Terms
    clock: MatchClock = field(init=False)
    noted: str | None = None

    def __post_init__(self) -> None:
        self.clock = MatchClock(
            move_time_ms=self.terms.move_time_ms, reserve_ms=self.terms.reserve_ms
        )

    def note(self, note: bytes) -> None:
        self.noted = note_text(note)

    def turn(self) -> bytes:
        message = pb.Turn.FromString(self.question.data)
        message.ClearField("id")
        message.match_id = self.match_id or message.match_id
        return message.SerializeToString()


async def answer_scripts(
    bot: Bot, terms: Terms, scripts: Sequence[Script], on_answer: Callable[[], None] = lambda: None
) -> Answers:
    """Play the scripts to a new process, as many at once as it can take."""
    async with _Asker(bot, terms, _MOST_TABLES, on_answer) as asker:
        waiting, playing = deque(scripts), list[Iterator[_OpenTurn]]()
        while (waiting or playing) and not asker.given_up:
            batch, lanes, playing = list[_OpenTurn](), deque(playing), []
            # A match that has ended makes room for the next, and its result is sent first.
            while lanes or (waiting and len(batch) < asker.tables):
                lane = lanes.popleft() if lanes else asker.turns_of(waiting.popleft())
                if turn := next(lane, None):
                    batch.append(turn)
                    playing.append(lane)
            while batch and not asker.given_up:
                asked, batch = batch[: asker.tables], batch[asker.tables :]
                await asker.ask(asked)
    return asker.answers


async def answer_alone(bot: Bot, terms: Terms, question: Question, times: int = 1) -> list[Answer]:
    """Give a new process just this turn, as `upcard reproduce` does; perhaps several times."""
    answers: list[Answer] = []
    async with _Asker(bot, terms, 1) as asker:
        while len(answers) < times and not (answers and answers[-1].fault):
            await asker.ask([_OpenTurn(question, None, terms)])
            answers.append(asker.answers[question])
    return answers


class _Asker:
    """The bot's process, and those that replace it."""

    def __init__(
        self, bot: Bot, terms: Terms, tables: int, on_answer: Callable[[], None] = lambda: None
    ) -> None:
        self._player, self._terms, self._on_answer = Player(bot, 0, terms), terms, on_answer
        self._read_move = answer_reader(terms.rules)
        self._restarts = self._timeouts = 0
        self.tables = tables
        self.answers: Answers = {}

    async def __aenter__(self) -> _Asker:
        try:
            await self._start()
        except BaseException:
            await self._player.close()
            raise
        return self

    async def __aexit__(self, error: object, *_: object) -> None:
        try:
            if error is None:
                await self._player.finish()
        finally:
            await self._player.close()

    @property
    def given_up(self) -> bool:
        return self._restarts >= MAX_RESTARTS or self._timeouts >= MAX_TIMEOUTS

    def turns_of(self, script: Script) -> Iterator[_OpenTurn]:
        """Each result goes out with the turn that followed it."""
        for question in script.questions:
            self._player.pending += question.results
            yield _OpenTurn(question, script.match_id, self._terms)
        self._player.pending += script.results

    async def ask(self, turns: list[_OpenTurn]) -> None:
        """As in a sitting, a fault that names no turn is looked for by asking each on its own.

        If none brings it back, the oldest is charged.
        """
        fault = await self._send(turns) if turns else None
        if fault is None:
            return
        owed = cast("dict[int, _OpenTurn]", dict(self._player.owed))
        culprit, too_many = owed.get(fault.turn_id or 0), self._player.overloaded(fault)
        if too_many:
            self.tables = max(1, len(turns) // 2)
        elif culprit or len(owed) == 1 or fault.reason is Reason.PROTOCOL:
            culprit = culprit or next(iter(owed.values()))
            self._charge(culprit, fault)
            if not self.given_up:
                await self.ask([turn for turn in owed.values() if turn is not culprit])
            return
        restarts = self._restarts
        for turn in owed.values():
            if not self.given_up:
                await self.ask([turn])
        if self._restarts == restarts and not too_many:
            self._charge(next(iter(owed.values())), fault)

    async def _send(self, turns: list[_OpenTurn]) -> Fault | None:
        if not self._player.running:
            await self._start()
        try:
            await self._player.ask(cast("list[Table]", turns), self._judge)
        except Fault as fault:
            await self._player.dismiss(fault)
            return fault
        return None

    async def _start(self) -> None:
        try:
            self.tables = min(self.tables, await self._player.start())
        except Fault as fault:
            raise InputError(f"{self._player.bot.name} does not start: {fault.explained}") from None
        self._player.welcome(self.tables)

    def _judge(self, table: Table, data: bytes) -> None:
        turn = cast("_OpenTurn", table)
        try:
            move = self._read_move(data)
            objection = None if move in turn.question.legal else f"{move} is not a legal move"
        except MalformedMove as error:
            objection = str(error)
        if objection:
            self.answers[turn.question] = Answer(None, Fault(Reason.ILLEGAL, objection))
        else:
            self.answers[turn.question] = Answer(move, note=turn.noted)
        self._on_answer()

    def _charge(self, turn: _OpenTurn, fault: Fault) -> None:
        self.answers[turn.question] = Answer(None, fault)
        self._restarts += 1
        self._timeouts += fault.reason is Reason.TIMEOUT
        self._on_answer()
