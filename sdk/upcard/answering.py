"""Gets the moves for a response's turns from a bot's function, and sends them."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterable, Mapping, Set
from time import perf_counter
from typing import Any

from upcard.games import Move
from upcard.games.hurricane import HurricaneMove
from upcard.games.sixty_six import SixtySixMove
from upcard.outbox import Outbox
from upcard.turn import GenericTurn, Turn, turn_type
from upcard.wire.answers import answer_request, error_request, noted_request

Choose = Callable[[Turn], "Move | str"]
ChooseBatch = Callable[[list[Turn]], Iterable["Move | str"]]

_HOLD_SECONDS = 0.002
"""How long finished answers may gather before they are sent."""
_STOP_BUTTONS = ("KeyboardInterrupt", "BdbQuit")


def answer_each(choose: Choose, messages: Any, outbox: Outbox, *, send: bool = True) -> None:
    """Call `choose` for one turn after another, and keep no answer waiting.

    An error is reported even without `send`.
    """
    kind = turn_type(messages[0])
    if kind is GenericTurn:
        choose = _in_words(choose)
    send_by = perf_counter() + _HOLD_SECONDS
    for message in messages:
        if perf_counter() > send_by:
            outbox.flush_and_wait()
            send_by = perf_counter() + _HOLD_SECONDS
        turn = None
        try:
            turn = kind(message)
            move = choose(turn)
            if turn._note:
                request = noted_request(move, message.id, turn._note)
            else:
                request = answer_request(move, message.id)
        except BaseException as error:
            _report(_summary(error), message.id, turn._note if turn else b"", outbox)
            raise
        if send:
            outbox.add(request)
    if perf_counter() > send_by:
        # The batch may go on in another response, whose first turn must not hold this answer up.
        outbox.flush_and_wait()
    else:
        outbox.flush()


def answer_together(choose_batch: ChooseBatch, messages: Any, outbox: Outbox) -> None:
    """Call `choose_batch` once. If that fails, find the turn at fault, so that its match pays."""
    if len(messages) == 1:
        answer_each(one_at_a_time(choose_batch), messages, outbox)
        return
    kind = turn_type(messages[0])
    try:
        turns = [*map(kind, messages)]
        moves = _moves(choose_batch, turns)
        if kind is GenericTurn:
            moves = [*map(str, moves)]
        requests = [
            noted_request(move, message.id, turn._note)
            if turn._note
            else answer_request(move, message.id)
            for move, message, turn in zip(moves, messages, turns, strict=True)
        ]
    except BaseException as error:
        if type(error).__name__ in _STOP_BUTTONS:
            _report(_summary(error), messages[0].id, b"", outbox)
            raise
        failure = error
    else:
        outbox.extend(requests)
        outbox.flush()
        return
    # Outside the handler, or the traceback would tell of the same error twice.
    choose = one_at_a_time(choose_batch)
    answer_each(choose, messages[1:], outbox)
    # If no turn fails alone the first is blamed, so its move must not be sent.
    answer_each(choose, messages[:1], outbox, send=False)
    why = "choose_batch works for each of these turns alone, but not for all together"
    _report(f"{why}: {_summary(failure)}", messages[0].id, b"", outbox)
    raise failure


def one_at_a_time(choose_batch: ChooseBatch) -> Choose:
    """The function as a `choose`."""
    return lambda turn: _moves(choose_batch, [turn])[0]


def _moves(choose_batch: ChooseBatch, turns: list[Turn]) -> list[Move | str]:
    # A copy, since the function may use its list up.
    returned: object = choose_batch(turns[:])
    # A move is a tuple, and so would pass for a list of its fields.
    no_list = (str, bytes, SixtySixMove, HurricaneMove, Mapping, Set)
    if isinstance(returned, no_list) or not isinstance(returned, Iterable):
        what = "None" if returned is None else f"a {type(returned).__name__}"
        raise TypeError(
            f"choose_batch returned {what}. Return a list, with one move for each turn."
        )
    moves = list(returned)
    if len(moves) != len(turns):
        raise ValueError(
            f"choose_batch was given a list of {len(turns)} and returned a list of {len(moves)}. "
            "Return one move for each turn, in the same order."
        )
    return moves


def _report(error: str, turn_id: int, note: bytes, outbox: Outbox) -> None:
    outbox.add(error_request(error, turn_id, note))
    outbox.flush_and_wait()


def _summary(error: BaseException) -> str:
    return traceback.format_exception_only(type(error), error)[-1].strip()


def _in_words(choose: Choose) -> Choose:
    """Answers are remembered by equality, and a plug-in's own move may equal a built-in game's."""
    return lambda turn: str(choose(turn))
