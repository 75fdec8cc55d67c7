"""Connects a `choose` function to the referee."""

from __future__ import annotations

import io
import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, NoReturn

from upcard.answering import Choose as Choose
from upcard.answering import ChooseBatch, answer_each, answer_together, one_at_a_time
from upcard.outbox import Outbox
from upcard.results import DealResult, MatchResult, deal_result, match_result
from upcard.v1 import referee_pb2 as pb
from upcard.wire import listen, raw_messages

_ORPHAN_SECONDS = 5.0
"""How long a bot that is stuck in `choose` outlives its referee."""
_DISMISSAL_SECONDS = 1.0
"""How long a bot that has reported an error waits to be dismissed."""
_REFUSALS = ("RESOURCE_EXHAUSTED", "FAILED_PRECONDITION")
"""The statuses with which `upcard listen` turns the SDK away. Any other means that it is absent."""


def run(
    choose: Choose | None = None,
    *,
    choose_batch: ChooseBatch | None = None,
    on_deal_end: Callable[[DealResult], object] | None = None,
    on_match_end: Callable[[MatchResult], object] | None = None,
    tables: int = 1024,
) -> None:
    """Play until the referee dismisses the bot, calling `choose` for every move.

    `choose` returns one of `turn.legal_moves`, or a move's notation. The callbacks run on your
    clock, just before your next turns. Up to `tables` matches are interleaved: pass 1 if you
    keep state between turns, or else keep it by `turn.match_id`.

    Or give `choose_batch`, which takes a list of turns, each from another match, and returns
    their moves in the same order. A call may take as long as its turns could one after another.

    A bot that you start yourself, as in a debugger, plays at `upcard listen` if that is waiting.
    """
    if (choose is None) == (choose_batch is None):
        raise TypeError("give one function: upcard.run(choose), or upcard.run(choose_batch=f)")
    address, token = os.environ.get("UPCARD_ADDRESS"), os.environ.get("UPCARD_TOKEN")
    by_hand = not address
    if not address:
        # Never the token that is set, which may be its author's for a competition.
        address, token = _listen_address(), listen.TOKEN
    if not token:
        _explain_how_to_start()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Or what was printed just before a fault would never reach the log.
        sys.stdout.reconfigure(line_buffering=True)
        if sys.stdout.errors in ("strict", "surrogateescape"):
            # Printing a suit's sign must not cost a match where the code page lacks it.
            sys.stdout.reconfigure(errors="backslashreplace")

    # Imported late, so that code which wants only the rules does not pay for it.
    import grpc

    outbox = Outbox()
    hello = pb.Hello(token=token, protocol_version=raw_messages.PROTOCOL_VERSION, max_tables=tables)
    hello.shared_clock = choose_batch is not None
    outbox.add(pb.PlayRequest(hello=hello).SerializeToString())
    outbox.flush()
    finished = threading.Event()
    debugging = token == listen.TOKEN
    options = [("grpc.enable_http_proxy", 0), *(listen.NO_PINGS if debugging else ())]
    with grpc.insecure_channel(address, options=options) as channel:
        play: Any = channel.stream_stream(raw_messages.METHOD)
        responses = play(iter(outbox))
        if not debugging:
            responses.add_done_callback(lambda _: _exit_unless(finished))
        welcome = None
        try:
            welcome = list(islice(responses, 1))
            if by_hand:
                print(
                    "upcard: playing at `upcard listen`, which shows the results.", file=sys.stderr
                )
            first = raw_messages.PlayResponse.FromString(b"".join(welcome))
            answer = _answerer(choose, choose_batch, first.welcome)
            _play(welcome, responses, outbox, answer, on_deal_end, on_match_end)
        except grpc.RpcError as error:
            if error is not responses:
                raise
            why = responses.details()
            if debugging and not welcome and responses.code().name not in _REFUSALS:
                if by_hand:
                    _explain_how_to_start()
                why = f"{why}. Is `upcard listen` running?"
            raise SystemExit(f"upcard: lost the referee at {address}: {why}") from None
        finally:
            finished.set()
            outbox.close()


def _listen_address() -> str:
    port = os.environ.get(listen.PORT_VARIABLE, "").strip() or str(listen.PORT)
    if not (port.isascii() and port.isdigit() and len(port) <= 5 and 0 < int(port) < 65536):
        print(f"upcard: {listen.PORT_VARIABLE} must be a number from 1 to 65535.", file=sys.stderr)
        raise SystemExit(2)
    return f"{listen.HOST}:{int(port)}"


def _explain_how_to_start() -> NoReturn:
    script = sys.argv[0] or "BOT.py"
    if not re.fullmatch(r"[\w./:-]+", script):
        # The quotes that sh, PowerShell and cmd have in common.
        script = f'"{script}"'
    print(
        "This is an Upcard bot: a referee starts it and deals it cards. To see it play, run\n\n"
        f"    upcard league {script} greedy\n\n"
        "To start it yourself, as in a debugger, first run this in another terminal:\n\n"
        "    upcard listen\n",
        file=sys.stderr,
    )
    raise SystemExit(2) from None


def _play(
    welcome: list[bytes],
    responses: Any,
    outbox: Outbox,
    answer: Callable[[Any, Outbox], None],
    on_deal_end: Callable[[DealResult], object] | None,
    on_match_end: Callable[[MatchResult], object] | None,
) -> None:
    for data in chain(welcome, responses):
        response = raw_messages.PlayResponse.FromString(data)
        if on_deal_end:
            for result in response.deal_results:
                on_deal_end(deal_result(result))
        if on_match_end:
            for result in response.match_results:
                on_match_end(match_result(result))
        if turns := response.turns[:]:
            try:
                answer(turns, outbox)
            except Exception:
                _await_dismissal(responses)
                raise
        if response.HasField("dismissal"):
            if response.dismissal.reason == pb.DISMISSAL_REASON_FAULT:
                raise SystemExit(f"upcard: dismissed: {response.dismissal.detail}")
            return


def _await_dismissal(responses: Any) -> None:
    """Hanging up at once could lose the error that has just been sent."""
    import grpc

    timer = threading.Timer(_DISMISSAL_SECONDS, responses.cancel)
    timer.daemon = True
    timer.start()
    with suppress(grpc.RpcError):
        for _ in responses:
            pass


def _answerer(
    choose: Choose | None, choose_batch: ChooseBatch | None, welcome: Any
) -> Callable[[Any, Outbox], None]:
    if choose_batch is None:
        assert choose is not None
        return partial(answer_each, choose)
    if welcome.shared_clock:
        return partial(answer_together, choose_batch)
    if welcome.tables > 1:
        print(
            "upcard: this referee times each move alone, so choose_batch gets one turn at a time.",
            file=sys.stderr,
        )
    return partial(answer_each, one_at_a_time(choose_batch))


def _exit_unless(finished: threading.Event) -> None:
    def watch() -> None:
        if not finished.wait(_ORPHAN_SECONDS):
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
