"""Sets up stdout and stderr, so that a file or a pipe gets the same bytes on every system."""

from __future__ import annotations

import errno
import io
import os
import sys
from typing import TYPE_CHECKING, TextIO

from upcard.plugins.faults import game_is_running

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_ERRORS = "backslashreplace"


class _Redirected(io.FileIO):
    """A file or a pipe. Windows calls a pipe that has lost its reader an invalid argument."""

    def write(self, data: ReadableBuffer, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


class _Results(io.TextIOWrapper):
    """A command's stdout, which a program may read. What a plug-in game prints goes to stderr."""

    def write(self, text: str, /) -> int:
        return sys.stderr.write(text) if game_is_running() else super().write(text)


def set_up_streams() -> None:
    """A terminal keeps its own encoding. All else is UTF-8, and a line ends in `\\n`."""
    sys.stdout, sys.stderr = _set_up(sys.stdout, _Results), _set_up(sys.stderr, io.TextIOWrapper)


def _set_up(stream: TextIO, wrapper: type[io.TextIOWrapper]) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    terminal = stream.isatty()
    chosen = terminal or os.environ.get("PYTHONIOENCODING", "").partition(":")[0]
    # An ASCII locale is nearly always one that nobody set.
    encoding = stream.encoding if chosen and stream.encoding != "ascii" else "utf-8"
    if terminal:
        stream.reconfigure(encoding=encoding, errors=_ERRORS)
        return stream
    stream.flush()
    buffer = io.BufferedWriter(_Redirected(stream.fileno(), "w", closefd=False))
    by_line = stream.line_buffering or stream.write_through
    return wrapper(buffer, encoding, _ERRORS, newline="\n", line_buffering=by_line)
