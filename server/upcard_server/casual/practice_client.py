"""Runs a bot on this machine, and relays its stream to a practice server."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import grpc
from grpc import StatusCode

from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard_server.bots.advice import fix_for
from upcard_server.bots.blame import BuildFailed
from upcard_server.bots.bot import Bot
from upcard_server.bots.games import require_games
from upcard_server.bots.prepare import prepare
from upcard_server.bots.process.bot_process import BotProcess
from upcard_server.bots.process.log import CappedLog
from upcard_server.casual import practice_terms
from upcard_server.casual.foreground import run_until_stopped
from upcard_server.casual.practice_score import PracticeScore, Scorer, reason_of
from upcard_server.casual.relay import hello, relay
from upcard_server.errors import InputError
from upcard_server.records import Reason
from upcard_server.referee.faults import Fault
from upcard_server.referee.launch import EXIT_SECONDS, Launcher
from upcard_server.referee.stream import Stream
from upcard_server.text import count

MAX_TRIES = 5
"""Streams in a row that end without a match's result."""
_ASK_SECONDS = 20
_PASSING = (
    StatusCode.UNAVAILABLE,
    StatusCode.RESOURCE_EXHAUSTED,
    StatusCode.CANCELLED,
    StatusCode.INTERNAL,
    StatusCode.UNKNOWN,
    StatusCode.DEADLINE_EXCEEDED,
)


@dataclass(frozen=True)
class _Setback:
    what: str
    fix: str
    pause: bool = True


class Practice:
    """One bot's matches at one server. `scores` is up to date however `play` ends."""

    def __init__(
        self, bot: Bot, remote: practice_terms.Remote, token: str, log: Callable[[str], None]
    ):
        self.scores: list[PracticeScore] = []
        self._bot, self._remote, self._token, self._log = bot, remote, token, log
        self._check = f"`upcard check` on {bot.name} shows more."

    def play(
        self, games: Sequence[str], opponent: str | None, matches: int, stop: threading.Event
    ) -> None:
        """Play that many matches of each game; with no games, of the server's that it can.

        It ends early if `stop` is set, and leaves no process behind.
        """
        run_until_stopped(self._play(games, opponent, matches), stop)

    async def _play(self, games: Sequence[str], opponent: str | None, matches: int) -> None:
        bot = self._bot
        if not games:
            offered = practice_terms.offered(await self._ask("", None))
            games = [game.name for game in [*filter(bot.plays, offered)] or offered]
        scores = []
        for game in games:
            terms = await self._ask(game, opponent)
            name = terms.get(practice_terms.GAME, game)
            require_games(bot, [g for g in practice_terms.offered(terms) if g.name == name])
            scores.append(PracticeScore(name, terms[practice_terms.OPPONENT]))
        try:
            await prepare(bot)
        except BuildFailed as failure:
            cause = str(failure).partition("\n")[0]
            fix = fix_for(bot, str(failure), building=True)
            raise self._failure(f"{bot.name}: {cause}", fix) from None
        for score in scores:
            self.scores.append(score)
            self._log(f"{score.game}: {matches} to play against {score.opponent}.")
            await self._play_game(score, matches)

    def _failure(self, what: str, fix: str) -> InputError:
        return InputError(" ".join(filter(None, [f"{what}.", fix, self._check])))

    async def _ask(self, game: str, opponent: str | None) -> dict[str, str]:
        """The server's terms. A stream of no matches starts nothing, at either end."""
        async with self._remote.channel() as channel:
            play: Any = channel.stream_stream(raw_messages.METHOD)
            call = play(
                iter([hello(self._token)]),
                metadata=practice_terms.metadata(game, opponent, 0),
                timeout=_ASK_SECONDS,
            )
            try:
                await call.read()
            except grpc.aio.AioRpcError as error:
                raise InputError(self._remote.explain(error)) from None
            terms = {k: unquote(v) for k, v in tuple(await call.initial_metadata())}
        if not {practice_terms.GAMES, practice_terms.OPPONENT} <= terms.keys():
            raise InputError(f"{self._remote} is no practice server. Ask the host for the address.")
        return terms

    async def _play_game(self, score: PracticeScore, matches: int) -> None:
        tries = 0
        while (left := matches - score.played - score.dropped) > 0:
            scorer = Scorer(score)
            try:
                setback = await self._sit(scorer, left)
            finally:
                score.dropped += len(scorer.open)
            if setback is None:
                return
            tries = 0 if scorer.results else tries + 1
            dropped = f"{count(len(scorer.open), 'open match')} dropped"
            left = matches - score.played - score.dropped
            self._log(f"{score.game}: {setback.what}; {dropped}, {left} to go.")
            if left and tries >= MAX_TRIES:
                raise InputError(
                    f"stopped after {count(tries, 'attempt')} with no result: "
                    f"{setback.what}. {setback.fix}"
                )
            if left and setback.pause:
                await asyncio.sleep(2**tries / 2)

    async def _sit(self, scorer: Scorer, matches: int) -> _Setback | None:
        """One process on one stream. Gives what cut it short, if anything did."""
        name = self._bot.name
        async with Launcher(self._bot, CappedLog()) as launcher:
            try:
                process, stream = await launcher.start()
            except Fault as failure:
                cause = _with_last_line(failure.detail.partition("\n")[0], launcher.process)
                raise self._failure(f"{name} did not start: {cause}", failure.fix) from None
            try:
                fault = await self._relay(stream, scorer, matches)
            except grpc.aio.AioRpcError as error:
                if error.code() not in _PASSING:
                    raise InputError(self._remote.explain(error)) from None
                if error.code() is StatusCode.RESOURCE_EXHAUSTED:
                    return _Setback(f'the server says "{error.details()}"', "Run it again later.")
                return _Setback("the connection dropped", "Check the network, and run it again.")
            finally:
                stream.close()
            exited = await process.wait(EXIT_SECONDS)
            dismissal = scorer.dismissal
            if dismissal.reason == pb.DISMISSAL_REASON_FINISHED:
                return None
            if dismissal.reason != pb.DISMISSAL_REASON_FAULT:
                return _Setback("the server stopped play", "Run it again later.")
            reason, detail = reason_of(dismissal.fault), dismissal.detail
            # The server saw only that the requests ended, and this end knows why.
            if fault and dismissal.fault == pb.FAULT_CRASH:
                reason, detail = fault.reason.value, fault.detail
                if exited and fault.reason is Reason.CRASH:
                    detail = _with_last_line(process.ending(), process)
            scorer.charge(reason, detail)
            return _Setback(f"{name} forfeits a match ({reason})", self._check, pause=False)

    async def _relay(self, stream: Stream, scorer: Scorer, matches: int) -> Fault | None:
        """Relay until the server ends the stream. Gives the fault that only this end saw."""
        fault, sent_error = None, False

        async def read_request() -> Any:
            nonlocal fault, sent_error
            request = await stream.inbox.get()
            if isinstance(request, Fault):
                fault = request
                return grpc.aio.EOF
            sent_error |= any(answer.error and not answer.move for answer in request.answers)
            return request.SerializeToString()

        async def write_response(data: bytes) -> None:
            scorer.handle(pb.PlayResponse.FromString(data))
            stream.send([data])

        async with self._remote.channel() as channel:
            metadata = practice_terms.metadata(scorer.score.game, scorer.score.opponent, matches)
            call: Any = channel.stream_stream(raw_messages.METHOD)(metadata=metadata)
            first = hello(self._token, stream.max_tables, shared_clock=stream.shared_clock)
            try:
                await relay(call, first, read_request, write_response)
            except grpc.aio.AioRpcError:
                if not scorer.dismissal.reason:
                    raise
        # An error in place of a move is the crash that the server names.
        return None if sent_error else fault


def _with_last_line(cause: str, process: BotProcess | None) -> str:
    words = process.last_words(1, 200).strip() if process else ""
    return f"{cause} ({words})" if words else cause
