"""One unrated match between a person and a bot. The person is a gRPC client like any bot."""

from __future__ import annotations

import logging
import queue
import threading
import time
from dataclasses import dataclass, field, replace
from typing import Any

import grpc

from upcard.games import GAMES, Move
from upcard.games.cards import write_cards
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard.wire.games import move_message, read_move
from upcard_server.bots.bot import Bot
from upcard_server.errors import InputError, RefereeError
from upcard_server.records import DealRecord, MatchRecord
from upcard_server.referee import decks
from upcard_server.referee.terms import Terms
from upcard_server.text import printable
from upcard_server.workers.events import Invitation
from upcard_server.workers.jobs import GuestSeat, SittingJob
from upcard_server.workers.local_pool import run_one

SEAT = 0
"""The person's. The first dealer is random, so neither seat is the better."""
_MOVE_TIME_MS = 5000
_RESERVE_MS = 10_000
_SEE_LOG = "The server's log has the cause."

_log = logging.getLogger(__name__)


class OutOfTurn(Exception):
    """A move that answers a position which has passed."""


@dataclass(frozen=True)
class Snapshot:
    """The match so far. The decks in it are for `story.tell` with the seat, and nothing else."""

    version: int = 0
    deals: list[DealRecord] = field(default_factory=list)
    legal: list[Move] = field(default_factory=list)
    result: str | None = None
    error: str | None = None


class BrowserMatch:
    """Runs the match in a worker of its own, and follows it in a thread."""

    def __init__(self, bot: Bot, game: str) -> None:
        self.bot, self.game = bot, game
        self.position = Snapshot()
        self.moved = self.watched = time.monotonic()
        """When the person last moved, and when their browser last asked for the table."""
        self._secret = decks.new_secret()
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._turn_id = 0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._call: Any = None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def playing(self) -> bool:
        """Whether it still has processes."""
        return self._thread.is_alive()

    def move(self, version: int, text: str) -> None:
        """Send the person's move to the referee."""
        with self._lock:
            position = self.position
            if version != position.version or not position.legal:
                raise OutOfTurn
            move = next((move for move in position.legal if str(move) == text), None)
            if move is None:
                # The referee would forfeit the match, which is too much for a slip of the finger.
                raise InputError("That move is not legal here. Choose another.")
            *done, deal = position.deals
            deal = deal._replace(seats=[*deal.seats, SEAT], moves=[*deal.moves, text])
            self.position = Snapshot(version + 1, [*done, deal])
            self.moved = time.monotonic()
            answer = pb.Answer(turn_id=self._turn_id, move=move_message(move))
            self._requests.put(pb.PlayRequest(answers=[answer]).SerializeToString())

    def close(self) -> None:
        """End the match, and wait until its processes have gone."""
        with self._lock:
            self._closed.set()
            if self._call:
                self._call.cancel()
        self._thread.join()

    def _run(self) -> None:
        error = "The table has closed."
        terms = Terms(
            game=self.game, secret=self._secret, move_time_ms=_MOVE_TIME_MS, reserve_ms=_RESERVE_MS
        )
        job = SittingJob(terms, (GuestSeat(timed=False), self.bot), [(1, 1)])
        try:
            for event in run_one(job, self._closed):
                if isinstance(event, Invitation):
                    self._follow(event)
                elif isinstance(event, MatchRecord) and event.forfeit and event.winner == SEAT:
                    self._log_fault(event.forfeit.detail)
        except (InputError, RefereeError) as failure:
            error = f"{self.bot.name} could not be built or started. {_SEE_LOG}"
            self._log_fault(str(failure))
        except grpc.RpcError:
            pass
        finally:
            self._requests.put(None)
            with self._lock:
                if self.position.result is None:
                    version = self.position.version + 1
                    self.position = replace(self.position, version=version, legal=[], error=error)

    def _log_fault(self, detail: str) -> None:
        """For whoever runs the server: it may hold local paths, so no browser gets it."""
        _log.warning("%s failed at %s: %s", self.bot.name, self.game, printable(detail))

    def _follow(self, invitation: Invitation) -> None:
        self._requests.put(
            pb.PlayRequest(hello=pb.Hello(token=invitation.token)).SerializeToString()
        )
        with grpc.insecure_channel(invitation.address, [("grpc.enable_http_proxy", 0)]) as channel:
            play: Any = channel.stream_stream(raw_messages.METHOD)
            with self._lock:
                if self._closed.is_set():
                    return
                self._call = play(iter(self._requests.get, None))
            for data in self._call:
                with self._lock:
                    self._handle(pb.PlayResponse.FromString(data))

    def _handle(self, response: pb.PlayResponse) -> None:
        deals, legal, result = self.position.deals, [], self.position.result
        for ended in response.deal_results:
            points = ended.points, ended.opponent_points
            deals = [*deals[: ended.deal - 1], self._deal(ended.deal, ended.history, points)]
        for turn in response.turns:
            deals = [*deals[: turn.deal - 1], self._deal(turn.deal, turn.history, (0, 0))]
            self._turn_id, legal = turn.id, [read_move(move) for move in turn.legal_moves]
        for match in response.match_results:
            result = self._in_words(match)
            deals = deals or [self._deal(1, [], (0, 0))]
        if deals:
            self.position = Snapshot(self.position.version + 1, deals, legal, result)

    def _deal(self, number: int, history: Any, points: tuple[int, int]) -> DealRecord:
        game = GAMES[self.game]
        return DealRecord(
            (decks.first_dealer(self._secret, game, 1) + number - 1) % 2,
            write_cards(decks.deck(self._secret, game, 1, number)),
            [played.seat for played in history],
            [str(read_move(played.move)) for played in history],
            points,
        )

    def _in_words(self, match: pb.MatchResult) -> str:
        score = f"{match.score} to {match.opponent_score}"
        if match.forfeit:
            reason = pb.Fault.Name(match.forfeit).removeprefix("FAULT_").lower().replace("_", " ")
            return f"You win: {self.bot.name} forfeits ({reason}). {_SEE_LOG}"
        if match.verdict == pb.VERDICT_LOSS:
            return f"{self.bot.name} wins, {match.opponent_score} to {match.score}."
        return f"You win, {score}." if match.verdict == pb.VERDICT_WIN else f"A draw, {score}."
