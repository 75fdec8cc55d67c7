"""Keeps a plug-in game that hangs from holding its worker for ever."""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

MAX_CALL_SECONDS = 10
"""For one call of a game's code."""
_TICK_SECONDS = 0.5
_WRAPPER = "upcard.plugins.plugin"


class GameTimeout(BaseException):
    """Raised inside the game, where it becomes a `GameError` with a line, like any other."""

    __module__ = "builtins"

    def __str__(self) -> str:
        return f"it has not returned after {MAX_CALL_SECONDS} s"


@contextmanager
def watching_game(is_unwanted: Callable[[], bool], leave: Callable[[], None]) -> Iterator[None]:
    """Interrupt a call of a game in this thread once it is over the limit.

    Python cannot interrupt a call into C. So if the job `is_unwanted` and the game keeps it from
    ending, `leave` is called, from another thread.
    """
    watched, over = threading.get_ident(), threading.Event()

    def watch() -> None:
        # In ticks, so that a worker which is paused loses only one.
        call, ticks, unwanted = None, 0, False
        while not over.wait(_TICK_SECONDS):
            before, call = call, _game_call(watched)
            if call and unwanted:
                leave()
            unwanted = is_unwanted()
            ticks = ticks + 1 if call and call is before else 0
            if ticks * _TICK_SECONDS >= MAX_CALL_SECONDS:
                ticks = 0
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(watched), ctypes.py_object(GameTimeout)
                )

    thread = threading.Thread(target=watch, name="watchdog", daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _game_call(thread: int) -> FrameType | None:
    """The call into a game that the thread is in, if any."""
    frame, found = sys._current_frames().get(thread), None
    while frame:
        if frame.f_globals.get("__name__") == _WRAPPER:
            found = frame
        frame = frame.f_back
    return found
