"""One unrated match between a person and a bot. The person is a gRPC client like any bot."""

from __future__ import annotations

import logging
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import grpc

from upcard.games import Move
from upcard.games.base import GameError
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard.wire.games import move_message, read_move
from upcard_server.bots.bot import Bot
from upcard_server.casual.relay import NO_PROXY, hello
from upcard_server.errors import InputError, RefereeError
from upcard_server.game_spec import GameSpec
from upcard_server.games.loading import rules_of
from upcard_server.records import DealRecord, MatchRecord, unpack_deals
from upcard_server.referee.decks import new_secret
from upcard_server.referee.terms import Terms
from upcard_server.text import printable
from upcard_server.workers.events import DealsSoFar, Invitation
from upcard_server.workers.jobs import GuestSeat, SittingJob
from upcard_server.workers.local_pool import run_one

SEAT = 0
"""The person's. The first dealer is random, so neither seat is the better."""
_MOVE_TIME_MS = 5000
_RESERVE_MS = 10_000
_SEE_LOG = "The server's log has the cause."

_log = logging.getLogger(__name__)


class OutOfTurn(Exception):
    """A move that answers a snapshot which has passed."""


class Closed(StrEnum):
    """Why a table was closed, for the log and for the person."""

    OVER = "the match is over"
    LEFT = "its player left"
    IDLE = "nobody had moved for a long time"
    UNWATCHED = "its page was closed, and its place was wanted"
    STOPPING = "the server is stopping"
    FAULT = "the match could not go on"


@dataclass(frozen=True)
class Snapshot:
    """The match so far. The decks in it are for `story.tell` with the seat, and nothing else."""

    version: int = 0
    deals: list[DealRecord] = field(default_factory=list)
    legal: list[Move] = field(default_factory=list)
    record: MatchRecord | None = None
    """Once the match is over. A forfeit's detail and log are not for the browser."""
    error: str | None = None


class BrowserMatch:
    """Runs the match in a worker of its own, and follows it in a thread."""

    def __init__(self, bot: Bot, game: GameSpec) -> None:
        self.bot, self.game, self.rules = bot, game, rules_of(game)
        self.snapshot = Snapshot()
        self.moved = self.watched = time.monotonic()
        """When the person last moved, and when their browser last asked for the table."""
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._turn_id, self._why = 0, Closed.FAULT
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def playing(self) -> bool:
        """Whether it still has processes."""
        return self._thread.is_alive()

    def move(self, version: int, text: str) -> None:
        """Send the person's move to the referee."""
        with self._lock:
            snapshot = self.snapshot
            if version != snapshot.version or not snapshot.legal:
                raise OutOfTurn
            move = next((move for move in snapshot.legal if str(move) == text), None)
            if move is None:
                # The referee would forfeit the match, which is too much for a slip of the finger.
                raise InputError("That move is not legal here. Choose another.")
            *done, deal = snapshot.deals
            deal = deal._replace(seats=[*deal.seats, SEAT], moves=[*deal.moves, text])
            self.snapshot = Snapshot(version + 1, [*done, deal])
            self.moved = time.monotonic()
            answer = pb.Answer(turn_id=self._turn_id, move=move_message(move))
            self._requests.put(pb.PlayRequest(answers=[answer]).SerializeToString())

    def close(self, why: Closed) -> None:
        """End the match, and wait until its processes have gone."""
        self._why = why
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        error = None
        try:
            self._follow()
        except (InputError, RefereeError, GameError) as failure:
            game = ", or the game has a fault" if self.game.plugin else ""
            error = f"{self.bot.name} could not be built or started{game}. {_SEE_LOG}"
            self._log_fault(str(failure))
        finally:
            self._requests.put(None)
            why = Closed.OVER if self.snapshot.record else self._why
            _log.warning("A table of %s with %s has closed: %s.", self.game, self.bot.name, why)
            see_log = f" {_SEE_LOG}" if why is Closed.FAULT else ""
            error = error or f"The table has closed: {why}.{see_log}"
            with self._lock:
                if self.snapshot.record is None:
                    version = self.snapshot.version + 1
                    self.snapshot = replace(self.snapshot, version=version, legal=[], error=error)

    def _log_fault(self, detail: str) -> None:
        """For whoever runs the server: it may hold local paths, so no browser gets it."""
        _log.warning("%s failed at %s: %s", self.bot.name, self.game, printable(detail))

    def _follow(self) -> None:
        terms = Terms(
            game=self.game,
            secret=new_secret(),
            move_time_ms=_MOVE_TIME_MS,
            reserve_ms=_RESERVE_MS,
        )
        job = SittingJob(terms, (GuestSeat(timed=False), self.bot), [(1, 1)])
        turns: Iterator[pb.Turn] = iter(())
        with ExitStack() as stack:
            for event in run_one(job, self._closed):
                match event:
                    case Invitation(address, token):
                        channel = stack.enter_context(grpc.insecure_channel(address, NO_PROXY))
                        turns = self._turns(channel, token)
                    case DealsSoFar(deals):
                        # If the stream has ended, a later event says why.
                        with suppress(grpc.RpcError, StopIteration):
                            self._show_turn(deals, next(turns))
                    case MatchRecord() if not event.forfeit or event.winner == SEAT:
                        self._show_result(event)
                    case MatchRecord() if event.forfeit:
                        _log.warning("A person was cut off: %s", printable(event.forfeit.detail))

    def _turns(self, channel: grpc.Channel, token: str) -> Iterator[pb.Turn]:
        self._requests.put(hello(token))
        play: Any = channel.stream_stream(raw_messages.METHOD, None, pb.PlayResponse.FromString)
        responses = play(iter(self._requests.get, None))
        return (turn for response in responses for turn in response.turns)

    def _show_turn(self, deals: list[DealRecord], turn: pb.Turn) -> None:
        legal = [read_move(move) for move in turn.legal_moves]
        with self._lock:
            self._turn_id = turn.id
            self.snapshot = Snapshot(self.snapshot.version + 1, deals, legal)

    def _show_result(self, record: MatchRecord) -> None:
        if record.forfeit:
            self._log_fault(record.forfeit.detail)
        deals = unpack_deals(record.deals)
        with self._lock:
            self.snapshot = Snapshot(self.snapshot.version + 1, deals, [], record)
