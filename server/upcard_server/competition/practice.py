"""The gRPC server at which a bot on an entrant's own machine plays a house bot, unrated."""

from __future__ import annotations

import asyncio
import logging
import secrets
import socket
import ssl
import threading
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import grpc
from grpc import StatusCode

from upcard.v1 import referee_pb2 as pb
from upcard.wire import shallow
from upcard_server.competition import contest, entrants, submissions
from upcard_server.errors import InputError, did_you_mean
from upcard_server.league import dial
from upcard_server.league.guest_job import GuestJob, Invitation
from upcard_server.league.jobs import Done
from upcard_server.league.pool import Pool
from upcard_server.referee.decks import new_secret
from upcard_server.referee.faults import Fault
from upcard_server.referee.service import start_server
from upcard_server.referee.stream import parse_request
from upcard_server.store.database import Database

MAX_STREAMS = 8
MAX_STREAMS_EACH = 2
MAX_CALLS = 256
"""Including those that have yet to say hello."""
TABLES = 16
"""The most matches that a dropped connection can cost."""
HELLO_SECONDS = 10.0
WRITE_SECONDS = 30
RECHECK_SECONDS = 5.0
"""How long a stream can outlive its token."""

_log = logging.getLogger(__name__)


class _Refusal(Exception):
    def __init__(self, code: StatusCode, detail: str) -> None:
        self.code, self.detail = code, detail


class PracticeServer:
    """Serves from a thread of its own while it is entered. `tls` is a certificate and its key."""

    def __init__(self, db: Database, host: str, port: int, tls: tuple[Path, Path] | None) -> None:
        if tls is None and not dial.is_loopback(host):
            raise InputError(
                f"practice on {host} would send tokens in the clear. "
                "Give a TLS certificate and its key, or listen on 127.0.0.1."
            )
        self._db, self._host, self.port = db, host, port
        self._credentials = _credentials(*tls) if tls else None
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
            *dial.keepalive(),
            ("grpc.so_reuseport", 0),
            ("grpc.max_receive_message_length", shallow.MAX_MESSAGE_BYTES),
            ("grpc.http2.max_ping_strikes", 0),
            ("grpc.max_connection_idle_ms", 60_000),
        ]
        server = grpc.aio.server(options=options, maximum_concurrent_rpcs=MAX_CALLS)
        address = dial.joined(self._host, self.port)
        try:
            # gRPC does not say why it cannot bind.
            family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
            socket.create_server((self._host, self.port), family=family).close()
            if self._credentials:
                self.port = server.add_secure_port(address, self._credentials)
            else:
                self.port = server.add_insecure_port(address)
        except (OSError, OverflowError, RuntimeError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (")[0].rstrip(".")
            raise InputError(
                f"cannot listen for practice on {address}: {cause}. Choose another port or host."
            ) from None
        await start_server(server, self._play)
        return server

    async def _play(self, _requests: Any, context: Any) -> None:
        try:
            await self._converse(context)
        except _Refusal as refusal:
            await context.abort(refusal.code, refusal.detail)
        except Exception as error:
            # gRPC would pass the error's text, with the host's paths in it, to the caller.
            if not context.done() and not isinstance(error, grpc.aio.BaseError | TimeoutError):
                _log.error("a practice stream failed: %r", error)
            await context.abort(StatusCode.UNAVAILABLE, "the server cannot go on. Try again.")

    async def _converse(self, context: Any) -> None:
        hello = await _hello(context)
        who = await asyncio.to_thread(self._admit, hello.token)
        job, games = await asyncio.to_thread(self._job, dict(context.invocation_metadata()))
        terms = {
            dial.GAME: job.game,
            dial.GAMES: ",".join(games),
            dial.OPPONENT: job.bot.name,
            dial.SEAT: str(job.guest_seat),
            dial.MATCHES: str(job.matches),
        }
        await context.send_initial_metadata([(k, quote(v, ",")) for k, v in terms.items()])
        if not job.matches:
            return
        self._take_place(who)
        invited: Future[Invitation | None] = Future()
        invited.set_running_or_notify_cancel()
        stop = threading.Event()
        hosting = asyncio.wrap_future(self._pools.submit(_host, job, invited, stop))
        hosting.add_done_callback(lambda _: self._places.subtract([who]))
        relay = asyncio.create_task(_relay(context, hello, invited))
        try:
            while not (await asyncio.wait([relay], timeout=RECHECK_SECONDS))[0]:
                await asyncio.to_thread(self._admit, hello.token)
            relay.result()
        finally:
            relay.cancel()
            stop.set()
        # So that the place is free by the time that the entrant asks for the next.
        await asyncio.shield(hosting)

    def _admit(self, token: str) -> int | None:
        """The entrant's id, or None for the host."""
        caller = entrants.identify(self._db, token)
        if caller is None:
            detail = "that token is wrong, or has been revoked. Ask the host for a new one."
            raise _Refusal(StatusCode.UNAUTHENTICATED, detail)
        if caller.entrant and caller.entrant.disqualified:
            detail = "you have been disqualified. Ask the host why."
            raise _Refusal(StatusCode.PERMISSION_DENIED, detail)
        return caller.entrant.id if caller.entrant else None

    def _take_place(self, who: int | None) -> None:
        if self._places[who] >= MAX_STREAMS_EACH:
            detail = f"you have {MAX_STREAMS_EACH} practice streams open already. End one."
            raise _Refusal(StatusCode.RESOURCE_EXHAUSTED, detail)
        if self.streams >= MAX_STREAMS:
            detail = f"all {MAX_STREAMS} practice places are taken. Try again in a minute."
            raise _Refusal(StatusCode.RESOURCE_EXHAUSTED, detail)
        self._places[who] += 1

    def _job(self, asked: Mapping[str, str]) -> tuple[GuestJob, tuple[str, ...]]:
        """The sitting that the call's metadata ask for, and all the games on offer."""
        settings = contest.required(self._db).settings
        game = _choice(asked, dial.GAME, "game", list(settings.games))
        seat = _number(asked, dial.SEAT, 1, secrets.randbelow(2))
        matches = _number(asked, dial.MATCHES, dial.MAX_MATCHES, dial.DEFAULT_MATCHES)
        house = {bot.name: bot for bot in submissions.house_bots(self._db) if bot.plays(game)}
        if not house:
            detail = f"no house bot is ready to play {game}. Try again later, or ask the host."
            raise _Refusal(StatusCode.FAILED_PRECONDITION, detail)
        bot = house[_choice(asked, dial.OPPONENT, f"house bot for {game}", list(house))]
        clock = settings.move_time_ms, settings.reserve_ms
        job = GuestJob(game, bot, seat, matches, new_secret(), *clock, timed=True, tables=TABLES)
        return job, settings.games


def _credentials(certificate: Path, key: Path) -> grpc.ServerCredentials:
    try:
        pair = key.read_bytes(), certificate.read_bytes()
        # An empty password, or OpenSSL would ask for one at the terminal.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, "")
    except ssl.SSLError:
        raise InputError(
            f"{certificate} and {key} are not a certificate and its key. "
            "Give both as PEM, and the key without a passphrase."
        ) from None
    except OSError as error:
        raise InputError(
            f"{error.filename}: {error.strerror}. Give a readable certificate and key."
        ) from None
    return grpc.ssl_server_credentials([pair])


def _choice(asked: Mapping[str, str], key: str, noun: str, choices: list[str]) -> str:
    word = unquote(asked.get(key, "")) or choices[0]
    for choice in choices:
        if choice.casefold() == word.casefold():
            return choice
    detail = f'"{word[:80]}" is no {noun} here. {did_you_mean(word[:80], choices)}'
    raise _Refusal(StatusCode.INVALID_ARGUMENT, detail)


def _number(asked: Mapping[str, str], key: str, most: int, default: int) -> int:
    with suppress(ValueError):
        if 0 <= (number := int(asked.get(key, default))) <= most:
            return number
    raise _Refusal(StatusCode.INVALID_ARGUMENT, f"give {key} as a number from 0 to {most}.")


async def _hello(context: Any) -> Any:
    try:
        request = parse_request(await asyncio.wait_for(context.read(), HELLO_SECONDS))
    except TimeoutError:
        detail = f"no hello within {HELLO_SECONDS:g} s. Send it first."
        raise _Refusal(StatusCode.DEADLINE_EXCEEDED, detail) from None
    except Fault as fault:
        raise _Refusal(StatusCode.INVALID_ARGUMENT, f"the bot {fault.detail}") from None
    if not request.HasField("hello") or request.answers:
        detail = "start with a request that holds a hello and nothing else."
        raise _Refusal(StatusCode.INVALID_ARGUMENT, detail)
    if request.hello.protocol_version > shallow.PROTOCOL_VERSION:
        detail = f"this server speaks protocol versions up to {shallow.PROTOCOL_VERSION}. Use one."
        raise _Refusal(StatusCode.FAILED_PRECONDITION, detail)
    return request.hello


def _host(job: GuestJob, invited: Future[Invitation | None], stop: threading.Event) -> None:
    """Run the job in a worker until it is over or unwanted. Its records are thrown away."""
    try:
        with Pool(1) as pool:
            pool.submit(job)
            while pool.busy and not stop.is_set():
                for _, news in pool.news(0.1):
                    if isinstance(news, Invitation):
                        invited.set_result(news)
                    elif error := news.error if isinstance(news, Done) else None:
                        _log.error("practice against %s failed: %r", job.bot.name, error)
                    elif isinstance(news, Exception):
                        _log.error("%s cannot be built for practice: %s", job.bot.name, news)
    finally:
        if not invited.done():
            invited.set_result(None)


async def _relay(context: Any, hello: Any, invited: Future[Invitation | None]) -> None:
    """Move bytes between the entrant and the sitting until the sitting ends the stream."""
    invitation = await asyncio.wrap_future(invited)
    if invitation is None:
        detail = "the house bot could not be started. Tell the host."
        raise _Refusal(StatusCode.FAILED_PRECONDITION, detail)
    ours = pb.Hello(token=invitation.token, max_tables=hello.max_tables)
    options = [("grpc.enable_http_proxy", 0)]
    async with grpc.aio.insecure_channel(invitation.address, options) as channel:
        call: Any = channel.stream_stream(shallow.METHOD)()
        await call.write(pb.PlayRequest(hello=ours).SerializeToString())
        requests = asyncio.create_task(_pass_requests(context, call))
        try:
            async for data in call:
                await asyncio.wait_for(context.write(data), WRITE_SECONDS)
        finally:
            requests.cancel()


async def _pass_requests(context: Any, call: Any) -> None:
    # A write fails once the sitting has ended its stream, which the reader of responses finds out.
    with suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
        while (data := await context.read()) is not grpc.aio.EOF:
            await call.write(data)
        await call.done_writing()
