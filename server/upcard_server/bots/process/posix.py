"""Commands, signals and workers as Linux and macOS both have them."""

from __future__ import annotations

import asyncio
import os
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Protocol

from upcard_server.bots.process.log import CappedLog
from upcard_server.bots.process.process_tree import descendants, kill_all

assert sys.platform != "win32"

UNIX_SOCKETS = True
TIMER_STEP = 0.0
MOST_WORKERS = sys.maxsize
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_CHUNK = 65_536


def on_signal(number: int, callback: Callable[[], None]) -> None:
    """Have the running event loop call this for the signal."""
    asyncio.get_running_loop().add_signal_handler(number, callback)


def split_command(command: str) -> list[str]:
    """The words of a bot's command. Raises `ValueError` if a quote is not closed."""
    return shlex.split(command)


def shell_line(words: Sequence[str]) -> str:
    """A command for the user to paste."""
    return shlex.join(words)


def shell_program(path: str) -> str:
    """The start of a command for the user to paste, which runs this file."""
    return shlex.quote(path)


class Child(Protocol):
    """What is needed of a `Popen`."""

    pid: int
    stdout: IO[bytes] | None

    def poll(self) -> int | None: ...

    def wait(self) -> int: ...

    def kill(self) -> None: ...


class Command:
    """A bot's command in a session of its own, or with `terminal` in ours."""

    popen: Child

    def __init__(self, line: str, folder: Path, env: Mapping[str, str], terminal: bool) -> None:
        self.popen = subprocess.Popen(
            ["/bin/sh", "-c", line],
            cwd=folder,
            env=env,
            stdin=None if terminal else subprocess.DEVNULL,
            stdout=None if terminal else subprocess.PIPE,
            stderr=None if terminal else subprocess.STDOUT,
            start_new_session=not terminal,
        )

    def pause(self) -> None:
        """Stop it, with the children that have not detached."""
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        """Undo `pause`."""
        self._signal(signal.SIGCONT)

    def close(self) -> None:
        """End it, with its children. Those that have detached are left to `end_descendants`."""
        children = descendants(self.popen.pid) if self.popen.poll() is None else []
        self._signal(signal.SIGKILL)
        # At the terminal it leads no group.
        self.popen.kill()
        kill_all(children)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, number)


class Output:
    """Copies a pipe to a log, on the running event loop."""

    def __init__(self, pipe: IO[bytes], log: CappedLog) -> None:
        self._pipe, self._log = pipe, log
        os.set_blocking(pipe.fileno(), False)
        asyncio.get_running_loop().add_reader(pipe, self._read)

    def drain(self) -> None:
        """Bring the log up to date."""
        # A pipe holds 1 MB at most; a bot that never stops printing must not keep us here.
        for _ in range(16):
            if not self._read():
                break

    def close(self) -> None:
        """Collect the last output of a command that has ended."""
        self.drain()
        asyncio.get_running_loop().remove_reader(self._pipe)
        self._pipe.close()

    def _read(self) -> bool:
        if self._pipe.closed:
            return False
        try:
            data = os.read(self._pipe.fileno(), _CHUNK)
        except BlockingIOError:
            return False
        if data:
            self._log.write(data)
        else:
            asyncio.get_running_loop().remove_reader(self._pipe)
        return bool(data)


def ending(status: int) -> str:
    """An exit status in words."""
    # A shell reports a child's death by signal as 128 plus the signal's number.
    number = -status if status < 0 else status - 128
    if number in tuple(signal.Signals):
        return f"was killed by {signal.Signals(number).name}"
    return f"exited with status {status}"


def start_worker(
    words: Sequence[str], env: Mapping[str, str]
) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """A process and a socket to it, whose number there is its last argument.

    A session of its own lets it outlive a signal to our process group, and clean up.
    """
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [*words, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
            env=env,
        )
    return process, ours


def take_socket(number: int) -> int:
    """In a worker, the socket that it was given."""
    return number


def kill_worker(process: subprocess.Popen[bytes]) -> None:
    """End a worker that does not stop. Its outer process is spared, to end the bots."""
    kill_all(descendants(process.pid))


def wait_for_inner(pid: int) -> None:
    """In a worker's outer process: pass on requests to stop, until the inner one has ended."""
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os.kill(pid, signal.SIGTERM))
    os.waitpid(pid, 0)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
