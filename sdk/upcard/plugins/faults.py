"""Turns whatever a plug-in game raises into a `GameError` that says where."""

from __future__ import annotations

import threading
import traceback
from pathlib import Path
from types import TracebackType

from upcard.games.base import GameError

_SDK = Path(__file__).parents[1]
_MAX_WORDS = 500


class _Nesting(threading.local):
    depth = 0


_blocks = _Nesting()


def game_is_running() -> bool:
    """Whether this thread is inside `Blaming`, so that what it prints is a game's."""
    return _blocks.depth > 0


class Blaming:
    """A `with` block in which only the game's own code runs."""

    def __init__(self, game: str) -> None:
        self._game = game

    def __enter__(self) -> None:
        _blocks.depth += 1

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        _blocks.depth -= 1
        # SystemExit too, or a stray exit() would end a worker.
        if error is not None and not isinstance(error, KeyboardInterrupt):
            raise self.error(_in_words(error)) from error

    def error(self, what: str) -> GameError:
        """The error for something that the game has done wrong."""
        return GameError(f"the game {self._game} has a fault: {what}")


def _in_words(error: BaseException) -> str:
    if isinstance(error, Broken | NotImplementedError) and error.args:
        return str(error)
    if isinstance(error, SyntaxError):
        return f"{Path(error.filename or '').name}, line {error.lineno}: {error.msg}"
    what = traceback.format_exception_only(type(error), error)[-1].strip()[:_MAX_WORDS]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if _SDK not in Path(frame.filename).parents
    ]
    if not frames:
        return what
    # The last line in the file that was called, which may have gone on into a library.
    last = [frame for frame in frames if frame.filename == frames[0].filename][-1]
    return f"{Path(last.filename).name}, line {last.lineno}, in {last.name}: {what}"


class Broken(Exception):
    """Raised inside `Blaming`, for a value that the interface does not allow. It says the fix."""
