"""Starts `python SCRIPT` as a fork of a Python that has the SDK imported, which saves most of it.

Whatever might behave differently that way is left to be started as usual.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from upcard_server.bots.process.posix import Command

assert sys.platform == "linux"

PLAIN_STARTS = 4
"""A worker makes so many first. For fewer, the fork server's own start would not pay."""
_SERVER = Path(__file__).with_name("linux_fork_server.py")
_SECONDS = 60
_PLAIN_WORDS = re.compile(r"(?:[\w ./,:=@%+-]|'[^']*')+")
"""A command in which the shell would do nothing but split the words."""


class _Forked:
    """As much of a `Popen` as a command needs."""

    def __init__(self, pid: int, stdout: IO[bytes]) -> None:
        self.pid = pid
        self.stdout: IO[bytes] | None = stdout
        self._status: int | None = None

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int:
        return self._reap(0) or 0

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def _reap(self, options: int) -> int | None:
        if self._status is None:
            pid, status = os.waitpid(self.pid, options)
            self._status = os.waitstatus_to_exitcode(status) if pid else None
        return self._status


class ForkedCommand(Command):
    """A command that has been started by the fork server."""

    def __init__(self, forked: _Forked) -> None:
        self.popen = forked


class ForkServer:
    """For a worker, which must be a subreaper. It is started once it is worth it."""

    def __init__(self) -> None:
        self._starts = 0
        self._server: subprocess.Popen[bytes] | None = None
        self._env: dict[str, str] = {}
        self._modules: set[str] = set()

    @property
    def pid(self) -> int | None:
        """That of its process, if it is running."""
        return self._server.pid if self._server and self._server.poll() is None else None

    def start(self, line: str, folder: Path, env: Mapping[str, str]) -> Command | None:
        """The running command, or None if it must be started as usual."""
        match shlex.split(line) if _PLAIN_WORDS.fullmatch(line) else []:
            case [sys.executable, script, *rest] if script.endswith(".py") and script[0] != "-":
                self._starts += 1
            case _:
                return None
        own = {key: value for key, value in env.items() if key.startswith("UPCARD_")}
        common = {key: value for key, value in env.items() if key not in own}
        paths = common.get("PYTHONPATH", "/").split(os.pathsep)
        if self._starts <= PLAIN_STARTS or not all(map(os.path.isabs, paths)):
            return None
        with suppress(OSError, ValueError):
            if self._server is None:
                self._launch(common)
            path = folder.resolve() / script
            if self.pid and common == self._env and not self._hides_a_module(path):
                request = {"path": str(path), "arguments": [script, *rest], "folder": str(folder)}
                return self._fork({**request, "env": {**own, "PWD": str(folder.resolve())}})
        return None

    def _hides_a_module(self, script: Path) -> bool:
        """Whether a file beside the script would be imported in place of a preloaded module."""
        beside = script.resolve(strict=True).parent.iterdir()
        return not self._modules.isdisjoint(path.name.partition(".")[0] for path in beside)

    def _launch(self, env: dict[str, str]) -> None:
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, _SERVER, str(theirs.fileno())],
                cwd="/",
                env=env,
                stdin=subprocess.DEVNULL,
                # Python finds out at its start what kind of file this is, and a bot's is a pipe.
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._channel.settimeout(_SECONDS)
        self._modules, self._env = set(self._channel.recv(1 << 16).decode().split()), env

    def _fork(self, request: dict[str, object]) -> Command:
        message = json.dumps({**request, "cores": sorted(os.sched_getaffinity(0))}).encode()
        (output, their_output), (reply, their_reply) = os.pipe(), os.pipe()
        stdout = os.fdopen(output, "rb")
        with os.fdopen(reply, "rb") as answer:
            try:
                socket.send_fds(self._channel, [message], [their_output, their_reply])
            finally:
                os.close(their_output)
                os.close(their_reply)
            # Its end comes once the child is ours.
            return ForkedCommand(_Forked(int(answer.read()), stdout))
