"""Runs a bot on this machine, and relays its stream to a practice server."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

import grpc
from grpc import StatusCode

from upcard.v1 import referee_pb2 as pb
from upcard.wire import shallow
from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BuildFailed, prepare
from upcard_server.bots.log import CappedLog
from upcard_server.bots.process import BotProcess
from upcard_server.errors import InputError
from upcard_server.league import dial
from upcard_server.referee.clock import Stopwatch
from upcard_server.referee.faults import Fault
from upcard_server.referee.player import EXIT_SECONDS, START_SECONDS
from upcard_server.referee.service import Door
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
_REFUSALS = (
    StatusCode.UNAUTHENTICATED,
    StatusCode.PERMISSION_DENIED,
    StatusCode.INVALID_ARGUMENT,
    StatusCode.FAILED_PRECONDITION,
    StatusCode.RESOURCE_EXHAUSTED,
)


@dataclass
class Tally:
    """How practice at one game has gone so far."""

    game: str
    opponent: str
    wins: int = 0
    draws: int = 0
    losses: int = 0
    dropped: int = 0
    """Matches that were open when a stream ended, and so have no result."""
    forfeits: Counter[str] = field(default_factory=Counter)
    """The losses that the bot forfeited, by reason."""
    details: dict[str, str] = field(default_factory=dict)
    """What went wrong, the first time for each reason."""

    @property
    def played(self) -> int:
        """How many matches have a result."""
        return self.wins + self.draws + self.losses

    def forfeit(self, reason: str, detail: str) -> None:
        """Count a match that was lost by the bot's fault."""
        self.losses += 1
        self.forfeits[reason] += 1
        self.details.setdefault(reason, detail)


@dataclass(frozen=True)
class _Setback:
    what: str
    fix: str
    pause: bool = True


class Practice:
    """One bot's matches at one server. `tallies` is up to date however `play` ends."""

    def __init__(self, bot: Bot, remote: dial.Remote, token: str, tell: Callable[[str], None]):
        self.tallies: list[Tally] = []
        self._bot, self._remote, self._token, self._tell = bot, remote, token, tell
        self._check = f"`upcard check` on {bot.name} shows more."

    async def play(self, games: Sequence[str], opponent: str | None, matches: int) -> None:
        """Play that many matches of each game; with no games, of the server's that it can."""
        bot = self._bot
        if not games:
            offered = (await self._ask("", None))[dial.GAMES].split(",")
            games = [game for game in offered if bot.plays(game)] or offered
        for game in games:
            if not bot.plays(game):
                raise InputError(
                    f'{bot.name} does not play {game}. Add it to "games" in its bot.toml.'
                )
        tallies = [Tally(game, (await self._ask(game, opponent))[dial.OPPONENT]) for game in games]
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
            play: Any = channel.stream_stream(shallow.METHOD)
            call = play(
                iter([self._hello(1)]), metadata=_metadata(game, opponent, 0), timeout=_ASK_SECONDS
            )
            try:
                await call.read()
            except grpc.aio.AioRpcError as error:
                raise InputError(self._explained(error)) from None
            terms = {k: unquote(v) for k, v in tuple(await call.initial_metadata())}
        if not {dial.GAMES, dial.OPPONENT} <= terms.keys():
            raise InputError(f"{self._remote} is no practice server. Ask the host for the address.")
        return terms

    async def _play_game(self, tally: Tally, matches: int) -> None:
        tries = 0
        while (left := matches - tally.played - tally.dropped) > 0:
            watch = _Watch(tally)
            try:
                setback = await self._sit(watch, left)
            finally:
                tally.dropped += len(watch.open)
            if setback is None:
                return
            tries = 0 if watch.results else tries + 1
            lost = f"{len(watch.open)} open {'match' if len(watch.open) == 1 else 'matches'} lost"
            left = matches - tally.played - tally.dropped
            self._tell(f"{tally.game}: {setback.what}; {lost}, {left} to go.")
            if left and tries >= MAX_TRIES:
                raise InputError(
                    f"stopped after {count(tries, 'attempt')} with no result: "
                    f"{setback.what}. {setback.fix}"
                )
            if left and setback.pause:
                await asyncio.sleep(2**tries / 2)

    async def _sit(self, watch: _Watch, matches: int) -> _Setback | None:
        """One process on one stream. Gives what cut it short, if anything did."""
        bot, door = self._bot, Door()
        await door.open()
        env = {"UPCARD_ADDRESS": door.address, "UPCARD_TOKEN": door.issue_token()}
        process = BotProcess(bot, bot.command, env, CappedLog())
        try:
            stream = await self._arrival(door, process)
            try:
                fault = await self._carry(stream, watch, matches)
            except grpc.aio.AioRpcError as error:
                if error.code() not in _PASSING:
                    raise InputError(self._explained(error)) from None
                if error.code() is StatusCode.RESOURCE_EXHAUSTED:
                    what, _, fix = (error.details() or "").partition(". ")
                    return _Setback(what, fix)
                return _Setback("the connection dropped", "Check the network, and run it again.")
            finally:
                stream.close()
            exited = await process.wait(EXIT_SECONDS)
            dismissal = watch.dismissal
            if dismissal.reason == pb.DISMISSAL_REASON_FINISHED:
                return None
            if dismissal.reason != pb.DISMISSAL_REASON_FAULT:
                return _Setback("the server stopped play", "Run it again later.")
            reason, detail = _reason(dismissal.fault), dismissal.detail
            # The server saw only that the stream was closed.
            if fault and detail == "closed its stream":
                crashed = exited and fault.detail == detail
                reason, detail = fault.reason.value, _ending(process) if crashed else fault.detail
            watch.charge(reason, detail)
            return _Setback(f"{bot.name} forfeits a match ({reason})", self._check, pause=False)
        finally:
            process.kill()
            await door.close()

    async def _arrival(self, door: Door, process: BotProcess) -> Stream:
        watch = Stopwatch(START_SECONDS, process.pid)
        while watch.used < START_SECONDS and process.status is None:
            if stream := await watch.tick(door.arrivals):
                return stream
        cause = f"no hello within {START_SECONDS} s" if process.status is None else _ending(process)
        raise InputError(f"{self._bot.name} did not start: {cause}. {self._check}")

    async def _carry(self, stream: Stream, watch: _Watch, matches: int) -> Fault | None:
        """Relay until the server ends the stream. Gives the fault that this end saw, if any."""
        async with self._remote.channel() as channel:
            metadata = _metadata(watch.tally.game, watch.tally.opponent, matches)
            call: Any = channel.stream_stream(shallow.METHOD)(metadata=metadata)
            requests = asyncio.create_task(self._pass_requests(stream, call))
            try:
                async for data in call:
                    watch.hear(pb.PlayResponse.FromString(data))
                    stream.send([data])
                return requests.result() if requests.done() else None
            except grpc.aio.AioRpcError:
                if watch.dismissal.reason:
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

    def _explained(self, error: grpc.aio.AioRpcError) -> str:
        remote, detail = self._remote, " ".join((error.details() or "").split())[:500]
        if error.code() in _REFUSALS:
            return f"{remote} refused: {detail}"
        if "CERTIFICATE_VERIFY_FAILED" in detail:
            return (
                f"the certificate of {remote} is not trusted, or has expired. "
                "Ask the host for it, and give it with --ca FILE."
            )
        if "verification check failed" in detail.lower() or "not in peer certificate" in detail:
            return (
                f"the certificate is not for {remote.host}. Give --server the name that is on it."
            )
        if "WRONG_VERSION_NUMBER" in detail:
            return f"{remote} does not speak TLS. Check the port; on this machine, leave out --ca."
        hint = "" if remote.tls else ", and give --ca FILE if it uses TLS"
        return f"no practice server answers at {remote}. Check the address and the port{hint}."


class _Watch:
    """Reads one stream's responses as they pass."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.open: set[int] = set()
        self.results = 0
        self.dismissal = pb.Dismissal()

    def hear(self, response: pb.PlayResponse) -> None:
        self.open.update(turn.match_id for turn in response.turns)
        for result in response.match_results:
            self.open.discard(result.match_id)
            self.results += 1
            if result.verdict == pb.VERDICT_WIN:
                self.tally.wins += 1
            elif result.verdict == pb.VERDICT_DRAW:
                self.tally.draws += 1
            elif result.forfeit:
                self.tally.forfeit(_reason(result.forfeit), result.detail)
            else:
                self.tally.losses += 1
        if response.HasField("dismissal"):
            self.dismissal = response.dismissal

    def charge(self, reason: str, detail: str) -> None:
        """A fault that ends the stream forfeits one open match, whose result is never sent."""
        if self.open:
            self.open.pop()
            self.tally.forfeit(reason, detail)


def _metadata(game: str, opponent: str | None, matches: int) -> list[tuple[str, str]]:
    asked = {dial.GAME: game, dial.OPPONENT: opponent, dial.MATCHES: str(matches)}
    return [(key, quote(value[:100], errors="replace")) for key, value in asked.items() if value]


def _reason(fault: int) -> str:
    known = fault in pb.Fault.values()
    return pb.Fault.Name(fault).removeprefix("FAULT_").lower() if known else "unknown"


def _ending(process: BotProcess) -> str:
    words = process.last_words(1, 200).strip()
    return f"{process.ending()} ({words})" if words else process.ending()
