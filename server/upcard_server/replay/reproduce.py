"""Gives a stored turn to a bot again, with no clock and with the terminal attached."""

from __future__ import annotations

import asyncio
import math
import os
import signal
import sys
import time
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from google.protobuf.json_format import MessageToJson, Parse, ParseError
from google.protobuf.message import DecodeError

from upcard.games import GAMES
from upcard.games.cards import MalformedMove
from upcard.v1 import referee_pb2 as pb
from upcard.wire.games import answer_reader
from upcard_server.bots.advice import fix_for
from upcard_server.bots.blame import BuildFailed
from upcard_server.bots.bot import Bot
from upcard_server.bots.discover import resolve_or_stand_in
from upcard_server.bots.prepare import prepare
from upcard_server.bots.process import system
from upcard_server.bots.process.bot_process import BotProcess
from upcard_server.bots.process.log import CappedLog
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import require_sandbox, sandboxed
from upcard_server.errors import InputError
from upcard_server.league.stored_turns import stored_turns
from upcard_server.limits import Limits
from upcard_server.records import Explanation, Forfeit, Reason
from upcard_server.referee import responses
from upcard_server.referee.faults import Fault
from upcard_server.referee.launch import Launcher
from upcard_server.referee.notes import note_text
from upcard_server.referee.recorded_turns import StoredTurn
from upcard_server.referee.stream import Stream
from upcard_server.results.matches import deals_of, match_id
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch
from upcard_server.store.models import Entry
from upcard_server.store.saving import FileKind, saving
from upcard_server.text import printable

_POLL_SECONDS = 0.05
_MAX_TURN_BYTES = 10_000_000


@dataclass(frozen=True)
class NewAnswer:
    """What the bot says now."""

    move: str | None
    fault: Fault | None
    changed: bool
    timeout_seconds: float | None = None
    """How long an answer took, for a turn that was forfeited on time."""
    still_late: bool = False
    note: str = ""


def stored_turn(plan: Plan, match: PlayedMatch, deal: int | None, move: int | None) -> StoredTurn:
    """The turn with these numbers, as `replay` shows them, or else the one that was forfeited."""
    name, record, deals = match_id(plan, match.record.number), match.record, deals_of(plan, match)
    lengths = [len(played.moves) for played in deals]
    lengths[-1] += bool(record.forfeit and record.forfeit.turn)
    if record.forfeit and not any(lengths):
        raise InputError(
            f"{name} was forfeited before its first turn. `upcard replay {name}` says why."
        )
    if deal is None and move is None:
        if not (record.forfeit and record.forfeit.turn):
            raise InputError(
                f"{name} was not forfeited on a turn. Choose one with --deal and --move, "
                f"as `upcard replay {name}` numbers them."
            )
        deal, move = len(deals), lengths[-1]
    deal, move = 1 if deal is None else deal, 1 if move is None else move
    if not 1 <= deal <= len(deals):
        raise InputError(f"{name} has no deal {deal}. Give --deal from 1 to {len(deals)}.")
    if not 1 <= move <= lengths[deal - 1]:
        raise InputError(f"deal {deal} has no move {move}: it has {lengths[deal - 1]} in all.")

    return next(islice(stored_turns(plan, match), sum(lengths[: deal - 1]) + move - 1, None))


def save_turn(db: Database, turn: StoredTurn, path: Path, *, force: bool = False) -> None:
    """Write the turn as the protocol's JSON, for `upcard.load_turn`."""
    with saving(path, db, FileKind("a saved turn", "--save", _is_turn), force=force) as file:
        file.write(turn_file(turn.message))


def turn_file(message: pb.Turn) -> bytes:
    """A turn as it is saved."""
    return f"{MessageToJson(message, preserving_proto_field_name=True)}\n".encode()


def saved_turn(path: Path) -> pb.Turn:
    """The turn in a file that `save_turn` wrote, or a competition's site gave."""
    if not os.path.isfile(path):  # noqa: PTH113 - Path's raises for an overlong name.
        raise InputError(f"there is no file {path}. Give the path of the turn that you downloaded.")
    turn = _read_turn(path)
    if turn is None:
        raise InputError(f"{path} is not a saved turn. Download it again, or write it with --save.")
    turn.id = 1
    return turn


def _is_turn(path: Path) -> bool:
    return _read_turn(path) is not None


def _read_turn(path: Path) -> pb.Turn | None:
    if path.stat().st_size > _MAX_TURN_BYTES:
        return None
    try:
        turn = Parse(path.read_text("utf-8-sig"), pb.Turn())
    except (ParseError, ValueError, TypeError):
        # Protobuf 4 raises TypeError for JSON that is no object.
        return None
    return turn if turn.game and turn.WhichOneof("view") else None


def bot_to_ask(
    plan: Plan, entry: Entry, game: str, typed: str | None, database: str, limits: Limits | None
) -> Bot:
    """The bot that was typed, or else the entry's from its present files.

    It is sandboxed under `limits`, or else as the league was. Only the entry's own bot gets the
    entry's values.
    """
    if typed:
        bot = resolve(typed, Path.cwd())
    elif (bot := resolve_or_stand_in(entry.source, Path(entry.origin), entry.family)).problem:
        raise InputError(
            f"{entry.name} is gone or unreadable ({entry.source} in {entry.origin}). "
            "Say where it is with --bot."
        )
    else:
        bot = replace(bot, params=tuple(entry.params.items()))
    if not bot.plays(plan.league.spec(game)):
        raise InputError(f"{bot.name} does not play {game}. Give another --bot.")
    if limits := limits or plan.league.options.sandbox:
        require_sandbox(database)
        return sandboxed(bot, limits)
    return bot


def ask_again(bot: Bot, turn: StoredTurn) -> NewAnswer:
    """Start the bot, give it the turn, and wait for as long as it takes."""
    try:
        data, note, seconds = asyncio.run(_ask(bot, turn.message))
    except Fault as fault:
        return NewAnswer(None, fault, not _same_fault(turn.forfeit, fault), note=_note_of(fault))
    objection = turn.table.answer(data)
    try:
        move = str(answer_reader(turn.table.match.game)(data))
    except MalformedMove:
        move = None
    then, illegal = turn.forfeit, Fault(Reason.ILLEGAL, objection) if objection else None
    changed = (not then or then.detail != objection) if objection else move != turn.move
    if then and then.reason is Reason.TIMEOUT:
        late = 1000 * seconds > turn.message.move_time_ms + turn.message.reserve_ms
        return NewAnswer(move, illegal, changed, seconds, late, note)
    return NewAnswer(move, illegal, changed, note=note)


def ask_saved(bot: Bot, turn: pb.Turn) -> NewAnswer:
    """The same for a turn without its match, which is judged by its own legal moves and clock."""
    try:
        data, note, seconds = asyncio.run(_ask(bot, turn))
        move = _notation(turn, data)
        legal = [_notation(turn, each.SerializeToString()) for each in turn.legal_moves]
    except Fault as fault:
        return NewAnswer(None, fault, changed=False, note=_note_of(fault))
    except MalformedMove as error:
        return NewAnswer(None, Fault(Reason.ILLEGAL, str(error)), changed=False, note=note)
    illegal = None if move in legal else Fault(Reason.ILLEGAL, f"{move} is not a legal move")
    late = 1000 * seconds > turn.move_time_ms + turn.reserve_ms
    return NewAnswer(
        move, illegal, changed=False, timeout_seconds=seconds, still_late=late, note=note
    )


def _notation(turn: pb.Turn, move: bytes) -> str:
    """A plug-in game's rules may not be on this machine, so its moves are taken as written."""
    if turn.game in GAMES:
        return str(answer_reader(GAMES[turn.game])(move))
    try:
        return pb.Move.FromString(move).notation
    except (DecodeError, UnicodeDecodeError):
        raise MalformedMove("the move is not a valid Move message") from None


def _same_fault(then: Forfeit | None, now: Fault) -> bool:
    if then is None or then.reason is not now.reason:
        return False
    # Mending one exception often uncovers the next. Other faults are worded by whoever saw them.
    return not isinstance(now, _Reported) or printable(now.detail).split("\n")[0] in then.detail


class _Reported(Fault):
    """An error that the bot has sent in place of a move."""

    def __init__(self, error: str, note: str) -> None:
        super().__init__(Reason.CRASH, error[:1000])
        self.note = note


def _note_of(fault: Fault) -> str:
    return fault.note if isinstance(fault, _Reported) else ""


async def make_ready(bot: Bot) -> None:
    """Install the bot's packages and build it, or say why that fails."""
    try:
        await prepare(bot)
    except BuildFailed as failure:
        explained = Explanation(str(failure), fix_for(bot, str(failure), building=True))
        raise InputError(f"{bot.name}: {explained}") from None


async def _ask(bot: Bot, turn: pb.Turn) -> tuple[bytes, str, float]:
    """The serialized move, its note, and the seconds that it took."""
    await make_ready(bot)
    system.adopt_orphans()
    try:
        async with Launcher(bot, _ShownLog()) as launcher:
            # Ctrl-C is for a bot at the terminal and its debugger. If the bot ends, the wait does.
            on_interrupt = launcher.kill if bot.sandbox else lambda: None
            system.on_signal(signal.SIGINT, on_interrupt)
            process, stream = await launcher.start(math.inf, terminal=True)
            asked = pb.PlayResponse(turns=[turn]).SerializeToString()
            stream.send([responses.welcome(turn.game, 1), asked])
            sent = time.perf_counter()
            try:
                return *await _move(process, stream), time.perf_counter() - sent
            finally:
                stream.send([responses.FINISHED])
                stream.close()
                # No limit here either: a debugger may be holding a post-mortem.
                await process.wait(math.inf)
    finally:
        system.end_descendants()


async def _move(process: BotProcess, stream: Stream) -> tuple[bytes, str]:
    while True:
        gone = process.status is not None
        try:
            request = await asyncio.wait_for(stream.inbox.get(), _POLL_SECONDS)
        except TimeoutError:
            if gone:
                raise Fault(Reason.CRASH, process.ending()) from None
            continue
        if isinstance(request, Fault):
            raise request
        for answer in request.answers:
            if answer.error and not answer.move:
                raise _Reported(answer.error, note_text(answer.note))
            return bytes(answer.move), note_text(answer.note)


class _ShownLog(CappedLog):
    """Passes output on as text, for a bot that is not trusted with the terminal."""

    def write(self, data: bytes) -> None:
        sys.stderr.write(printable(data.decode(errors="replace")))
