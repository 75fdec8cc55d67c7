"""Windows's own: each command is a job object, from which no descendant can get away."""

from __future__ import annotations

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import IO, NoReturn

import psutil

from upcard_server.bots.process import windows_objects, windows_shell
from upcard_server.bots.process.load_estimate import LoadEstimate
from upcard_server.bots.process.log import CappedLog
from upcard_server.bots.process.process_tree import descendants, kill_all, with_descendants

assert sys.platform == "win32"

CAN_HOST = UNIX_SOCKETS = False
TIMER_STEP = 2 / 64
"""Timers step 64 times a second, and asyncio's own clock is as coarse."""
MOST_WORKERS = 62
"""Before 3.13, Python can wait for no more sockets at once."""
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
split_command = windows_shell.split_command

_CREATE_SUSPENDED = 0x4
_CHUNK = 65_536
_DRAIN_SECONDS, _CLOSE_SECONDS = 0.05, 5
_SLOTS = 256
_CRASHES = {
    0xC0000005: "an access violation",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a DLL that was not found",
    0xC0000409: "an abort",
}


def on_signal(number: int, callback: Callable[[], None]) -> None:
    """Have the running event loop call this for the signal."""
    loop = asyncio.get_running_loop()
    signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(callback))


def shell_line(words: Sequence[str]) -> str:
    """A command for the user to paste, in PowerShell or cmd. With a $ or a ", only the first."""
    return " ".join(map(_quoted, words))


def shell_program(path: str) -> str:
    """The start of a command that runs this file. If quoted, PowerShell needs an ampersand."""
    word = _quoted(path)
    return word if word == path else f"& {word}"


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    if re.search(r'[$`"]', word):
        return "'" + word.replace("'", "''") + "'"
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'


class Command:
    """A bot's command with a hidden console of its own, or with `terminal` in ours."""

    def __init__(self, line: str, folder: Path, env: Mapping[str, str], terminal: bool) -> None:
        # Python would otherwise print, and read files, in the machine's code page.
        env = {"PYTHONUTF8": "1", **{name.upper(): value for name, value in env.items()}}

        def start(program: str | None, words: Sequence[str]) -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                words,
                executable=program,
                cwd=folder,
                env=env,
                stdin=None if terminal else subprocess.DEVNULL,
                stdout=None if terminal else subprocess.PIPE,
                stderr=None if terminal else subprocess.STDOUT,
                # Suspended, so that it starts nothing before it is in the job.
                creationflags=_CREATE_SUSPENDED | (0 if terminal else subprocess.CREATE_NO_WINDOW),
            )

        self._job, popen = windows_objects.Job(), None
        self._paused: list[psutil.Process] = []
        if launch := windows_shell.direct(line, folder, env):
            # If it cannot be run, the shell says why, in the bot's log.
            with suppress(OSError):
                popen = start(*launch)
        shell = [sys.executable, "-ISXutf8", windows_shell.__file__, line]
        self.popen = popen or start(sys.executable, shell)
        try:
            self._job.add(self.popen.pid)
            psutil.Process(self.popen.pid).resume()
        except BaseException:
            self.popen.kill()
            raise

    def pause(self) -> None:
        """Stop it, with the children that it had when it was first paused."""
        # Windows counts suspensions, and each would need a resumption of its own.
        if not self._paused:
            self._paused = self._tree
            for process in self._paused:
                with suppress(psutil.Error, OSError):
                    process.suspend()

    def resume(self) -> None:
        """Undo `pause`."""
        paused, self._paused = self._paused, []
        for process in paused:
            with suppress(psutil.Error, OSError):
                process.resume()

    @cached_property
    def _tree(self) -> list[psutil.Process]:
        """Finding them takes longer than most batches do."""
        return with_descendants(self.popen.pid)

    def close(self) -> None:
        """End it, with all that it has started."""
        self._job.close()


def fork_python(line: str, folder: Path, env: Mapping[str, str]) -> Command | None:
    """Windows has no fork."""
    return None


class Output:
    """Copies a pipe to a log, in a thread, since an event loop cannot wait on such a pipe."""

    def __init__(self, pipe: IO[bytes], log: CappedLog) -> None:
        self._reader = threading.Thread(target=self._copy, args=(pipe, log), daemon=True)
        self._reader.start()

    def drain(self) -> None:
        """Bring the log up to date."""
        self._reader.join(_DRAIN_SECONDS)

    def close(self) -> None:
        """Collect the last output of a command that has ended."""
        self._reader.join(_CLOSE_SECONDS)

    @staticmethod
    def _copy(pipe: IO[bytes], log: CappedLog) -> None:
        with pipe, suppress(OSError):
            while data := os.read(pipe.fileno(), _CHUNK):
                log.write(data)


def ending(status: int) -> str:
    """An exit status in words."""
    if status >> 28 == 0xC:
        return f"crashed with {_CRASHES.get(status, 'an error')} (0x{status:08X})"
    return f"exited with status {status}"


def start_worker(
    words: Sequence[str], env: Mapping[str, str]
) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """A process and a socket to it, whose number there is its last argument.

    A process group of its own keeps Ctrl-C from it, so that it can send its last matches.
    """
    # A venv's python.exe is a launcher. It would hold the socket too, and leave it open at exit,
    # which discards those matches. This is how multiprocessing goes round it.
    base = getattr(sys, "_base_executable", sys.executable)
    if words[0] == sys.executable != base:
        words, env = [base, *words[1:]], {**env, "__PYVENV_LAUNCHER__": sys.executable}
    ours, theirs = socket.socketpair()
    with theirs:
        for end in (ours, theirs):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        theirs.set_inheritable(True)
        process = subprocess.Popen(
            [*words, str(theirs.fileno())],
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": [theirs.fileno()]}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
            env=env,
        )
    return process, ours


def take_socket(number: int) -> int:
    """In a worker, the socket that it was given. Winsock knows nothing of an inherited handle."""
    taken = socket.dup(number)
    windows_objects.release(number)
    return taken


def kill_worker(process: subprocess.Popen[bytes]) -> None:
    """End a worker that does not stop. Its jobs end its bots."""
    kill_all(descendants(process.pid))
    process.kill()


def supervise(work: Callable[[], None]) -> NoReturn:
    """Do a worker's work. Its jobs end its bots, even if it is killed."""
    adopt_orphans()
    # Ctrl-Break reaches every process of a console. The command then hangs up on its workers.
    signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    work()
    os._exit(0)


def adopt_orphans() -> None:
    """From now on, whatever this process starts dies with it."""
    _enter_own_job()


@cache
def _enter_own_job() -> frozenset[psutil.Process]:
    """Gives the children that are not in it, among which may be the host of our own console."""
    windows_objects.Job().add(os.getpid())
    return frozenset(descendants(os.getpid()))


def end_descendants() -> None:
    """Kill everything that this process has started since `adopt_orphans`."""
    kill_all(set(descendants(os.getpid())) - _enter_own_job())


def cores() -> list[int]:
    """The cores that this process may use."""
    return sorted(psutil.Process().cpu_affinity())


@contextmanager
def claim_core(among: Sequence[int]) -> Iterator[int]:
    """One of these cores that has the fewest claims, with ours on it until the block ends."""
    # Neighbouring numbers are usually the two threads of one core.
    order = [*among[::2], *among[1::2]]
    for slot in range(_SLOTS):
        for core in order:
            if claim := windows_objects.take_name(f"upcard-core-{core}-{slot}"):
                try:
                    yield core
                finally:
                    windows_objects.release(claim)
                return
    yield order[0]


def confine(allowed: Sequence[int]) -> None:
    """Keep this process, and whatever it starts, on these cores."""
    with suppress(psutil.Error, OSError):
        psutil.Process().cpu_affinity(list(allowed))


class LoadMeter(LoadEstimate):
    """A bot has the cores of the process that started it."""

    def _idle(self) -> float:
        times = psutil.cpu_times(percpu=True)
        return float(sum(times[core].idle for core in cores() if core < len(times)))
