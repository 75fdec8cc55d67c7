"""Runs a bot on this machine, and relays its stream to a practice server."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import grpc
from grpc import StatusCode

from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BuildFailed, prepare
from upcard_server.bots.process.bot_process import BotProcess
from upcard_server.bots.process.log import CappedLog
from upcard_server.casual import practice_terms
from upcard_server.casual.practice_score import PracticeScore, Scorer, reason_of
from upcard_server.errors import InputError
from upcard_server.referee.clock import Stopwatch
from upcard_server.referee.faults import Fault
from upcard_server.referee.listener import BotListener
from upcard_server.referee.player import EXIT_SECONDS, START_SECONDS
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
    """One bot's matches at one server. `tallies` is up to date however `play` ends."""

    def __init__(
        self, bot: Bot, remote: practice_terms.Remote, token: str, tell: Callable[[str], None]
    ):
        self.tallies: list[PracticeScore] = []
        self._bot, self._remote, self._token, self._tell = bot, remote, token, tell
        self._check = f"`upcard check` on {bot.name} shows more."

    async def play(self, games: Sequence[str], opponent: str | None, matches: int) -> None:
        """Play that many matches of each game; with no games, of the server's that it can."""
        bot = self._bot
        if not games:
            offered = (await self._ask("", None))[practice_terms.GAMES].split(",")
            games = [game for game in offered if bot.plays(game)] or offered
        for game in games:
            if not bot.plays(game):
                raise InputError(
                    f'{bot.name} does not play {game}. Add it to "games" in its bot.toml.'
                )
        tallies = [
            PracticeScore(game, (await self._ask(game, opponent))[practice_terms.OPPONENT])
            for game in games
        ]
        try:
            await prepare(bot)
        except BuildFailed as failure:
            cause = str(failure).partition("\n")[0]
            raise InputError(f"{bot.name}: {cause}. {self._check}") from None
        for tally in tallies:
            self.tallies.append(tally)
            self._tell(f"{tally.game}: {matches} to play against {tally.opponent}.")
            await self._play_game(tally, matches)

    async def _ask(self, game: str, opponent: str | None) -> dict[str, str]:
        """The server's terms. A stream of no matches starts nothing, at either end."""
        async with self._remote.channel() as channel:
            play: Any = channel.stream_stream(raw_messages.METHOD)
            call = play(
                iter([self._hello(1)]),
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

    async def _play_game(self, tally: PracticeScore, matches: int) -> None:
        tries = 0
        while (left := matches - tally.played - tally.dropped) > 0:
            scorer = Scorer(tally)
            try:
                setback = await self._sit(scorer, left)
            finally:
                tally.dropped += len(scorer.open)
            if setback is None:
                return
            tries = 0 if scorer.results else tries + 1
            dropped = f"{count(len(scorer.open), 'open match')} dropped"
            left = matches - tally.played - tally.dropped
            self._tell(f"{tally.game}: {setback.what}; {dropped}, {left} to go.")
            if left and tries >= MAX_TRIES:
                raise InputError(
                    f"stopped after {count(tries, 'attempt')} with no result: "
                    f"{setback.what}. {setback.fix}"
                )
            if left and setback.pause:
                await asyncio.sleep(2**tries / 2)

    async def _sit(self, scorer: Scorer, matches: int) -> _Setback | None:
        """One process on one stream. Gives what cut it short, if anything did."""
        bot, listener = self._bot, BotListener()
        await listener.open()
        env = {"UPCARD_ADDRESS": listener.address, "UPCARD_TOKEN": listener.issue_token()}
        process = BotProcess(bot, bot.command, env, CappedLog())
        try:
            stream = await self._arrival(listener, process)
            try:
                fault = await self._carry(stream, scorer, matches)
            except grpc.aio.AioRpcError as error:
                if error.code() not in _PASSING:
                    raise InputError(self._remote.explain(error)) from None
                if error.code() is StatusCode.RESOURCE_EXHAUSTED:
                    what, _, fix = (error.details() or "").partition(". ")
                    return _Setback(what, fix)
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
            # The server saw only that the stream was closed.
            if fault and detail == "closed its stream":
                crashed = exited and fault.detail == detail
                reason, detail = fault.reason.value, _ending(process) if crashed else fault.detail
            scorer.charge(reason, detail)
            return _Setback(f"{bot.name} forfeits a match ({reason})", self._check, pause=False)
        finally:
            process.kill()
            await listener.close()

    async def _arrival(self, listener: BotListener, process: BotProcess) -> Stream:
        watch = Stopwatch(START_SECONDS, process.pid)
        while watch.used < START_SECONDS and process.status is None:
            if stream := await watch.tick(listener.arrivals):
                return stream
        cause = f"no hello within {START_SECONDS} s" if process.status is None else _ending(process)
        raise InputError(f"{self._bot.name} did not start: {cause}. {self._check}")

    async def _carry(self, stream: Stream, scorer: Scorer, matches: int) -> Fault | None:
        """Relay until the server ends the stream. Gives the fault that this end saw, if any."""
        async with self._remote.channel() as channel:
            metadata = practice_terms.metadata(scorer.tally.game, scorer.tally.opponent, matches)
            call: Any = channel.stream_stream(raw_messages.METHOD)(metadata=metadata)
            requests = asyncio.create_task(self._pass_requests(stream, call))
            try:
                async for data in call:
                    scorer.handle(pb.PlayResponse.FromString(data))
                    stream.send([data])
                return requests.result() if requests.done() else None
            except grpc.aio.AioRpcError:
                if scorer.dismissal.reason:
                    return None
                raise
            finally:
                requests.cancel()

    async def _pass_requests(self, stream: Stream, call: Any) -> Fault | None:
        # A write fails once the call is over, which the reader of responses reports.
        with suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
            await call.write(self._hello(stream.max_tables))
            while not isinstance(request := await stream.inbox.get(), Fault):
                await call.write(request.SerializeToString())
            await call.done_writing()
            return request
        return None

    def _hello(self, tables: int) -> bytes:
        hello = pb.Hello(token=self._token, max_tables=tables)
        return pb.PlayRequest(hello=hello).SerializeToString()


def _ending(process: BotProcess) -> str:
    words = process.last_words(1, 200).strip()
    return f"{process.ending()} ({words})" if words else process.ending()
