"""One running sandbox: starting it, pausing it, measuring it and ending it."""

from __future__ import annotations

import json
import os
import platform
import secrets
import select
import shutil
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.bots.process.system import CAN_HOST
from upcard_server.bots.python.environment import python_path
from upcard_server.bots.sandbox import mounts
from upcard_server.bots.sandbox.descriptors import memfd_create, pidfd_open, pidfd_send_signal
from upcard_server.bots.sandbox.members import Members
from upcard_server.bots.sandbox.priority import restrain
from upcard_server.bots.sandbox.syscalls import MACHINES, seccomp_program
from upcard_server.bots.sandbox.toolchains import toolchains
from upcard_server.bots.sandbox.usage import memory_over, memory_used, processor_time
from upcard_server.errors import RefereeError
from upcard_server.limits import BUILD_FOLDER_MB, BUILD_LIMITS, Limits

_SCRATCH, _SHARED_MEMORY, _SOCKET, _SOURCE = "/tmp", "/dev/shm", "/run/upcard/socket", "/run/source"
_SET_UP_SECONDS = 60
_STACK_MB = 8
_OPEN_FILES = 4096

# The bot's command runs only once the sandbox has said that it stands, and we have taken hold of
# it. So whatever fails before that is never the bot's doing.
_HANDSHAKE = 'echo 1000 >/proc/self/oom_score_adj; echo >&0 && read _ && exec "$@" </dev/null'
_FIX = (
    "It needs bubblewrap 0.8 or later, util-linux, and the right to make namespaces: "
    "see docs/sandbox.md for Ubuntu and for containers."
)


class SandboxError(RefereeError):
    """The sandbox itself does not work. The message has the reason and the fix."""


class Sandbox:
    """A command in a sandbox, with its stdout and stderr on one pipe. Raises `SandboxError`.

    It dies with the thread that made it.
    """

    def __init__(
        self, bot: Bot, words: Sequence[str], env: Mapping[str, str], building: bool = False
    ) -> None:
        assert bot.sandbox
        self.limits = BUILD_LIMITS if building else bot.sandbox
        self.folders: dict[str, int] = {}
        """Each place that it can write to, held open, so that it outlasts the processes."""
        self._held = ExitStack()
        self._first: int | None = None
        try:
            self._start(bot, words, dict(env), building)
        except OSError as error:
            self.close()
            raise SandboxError(f"the sandbox cannot start ({error}). {_FIX}") from None
        except BaseException:
            self.close()
            raise

    def excess_memory(self) -> str | None:
        """How much memory it uses, in words, if that is too much."""
        limit = self.limits.memory_mb
        used = memory_over(limit << 20, self._member_ids(), self.folders.values())
        return f"used {-(-used >> 20):,} MB of memory; the limit is {limit:,} MB" if used else None

    def memory(self) -> int:
        """The bytes that its processes and files take."""
        return memory_used(self._member_ids(), self.folders.values())

    def processor_time(self) -> float:
        """The seconds for which its present processes have run."""
        return processor_time(self._member_ids())

    def restrain(self) -> None:
        """Keep it from crowding others off its core."""
        restrain(self._member_ids())

    def pause(self) -> None:
        """Stop every process, detached or not."""
        if self._is_running():
            self._members.pause()

    def resume(self) -> None:
        """Undo `pause`."""
        if self._is_running():
            self._members.resume()

    def end(self) -> None:
        """Kill every process, and wait until they have gone."""
        if self._first is not None:
            # A PID namespace ends with its first process, which is the last to go.
            with suppress(ProcessLookupError):
                pidfd_send_signal(self._first, signal.SIGKILL)
            waiting = select.poll()
            waiting.register(self._first, select.POLLIN)
            waiting.poll(_SET_UP_SECONDS * 1000)

    def close(self) -> None:
        """End it, and free its files."""
        self.end()
        self._first, self.folders = None, {}
        self._held.close()

    def _is_running(self) -> bool:
        return self._first is not None and self.popen.poll() is None

    def _member_ids(self) -> list[int]:
        return self._members.ids() if self._is_running() else []

    def _start(self, bot: Bot, words: Sequence[str], env: dict[str, str], building: bool) -> None:
        assert bot.sandbox
        program, tools = _bubblewrap(), toolchains(building)
        writable = {_SCRATCH: self.limits.scratch_mb, _SHARED_MEMORY: 1}
        if building:
            writable[mounts.BOT_FOLDER] = BUILD_FOLDER_MB
            files = ["--ro-bind", str(bot.directory), _SOURCE, "--chdir", mounts.BOT_FOLDER]
            words = ["/bin/sh", "-c", f'cp -R {_SOURCE}/. . && exec "$@"', "sh", *words]
        else:
            files = mounts.own_files(bot)
        files += mounts.python_packages(bot.sandbox)
        if "UPCARD_ADDRESS" in env:
            address = Path(env["UPCARD_ADDRESS"].removeprefix("unix:"))
            # The folder around it keeps this machine's other users out.
            address.chmod(0o666)
            files += ["--ro-bind", str(address), _SOCKET]
            env["UPCARD_ADDRESS"] = f"unix:{_SOCKET}"
        uid, gid, as_user, drop = _identity()
        ours, theirs = socket.socketpair()
        with ours, theirs, ExitStack() as opened:
            passed: list[int] = []

            def file_of(data: bytes) -> str:
                passed.append(memfd_create("upcard"))
                opened.callback(os.close, passed[-1])
                os.pwrite(passed[-1], data, 0)
                return str(passed[-1])

            arguments = [program, "--info-fd", file_of(b""), "--die-with-parent", *as_user]
            arguments += ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
            arguments += ["--unshare-cgroup-try", "--hostname", "sandbox"]
            arguments += ["--seccomp", file_of(seccomp_program())]
            arguments += ["--proc", "/proc", "--dev", "/dev"]
            for folder, megabytes in writable.items():
                arguments += ["--perms", "1777", "--size", str(megabytes << 20), "--tmpfs", folder]
            arguments += mounts.with_parents([*mounts.system(), *tools.arguments, *files])
            for name, text in _etc(uid, gid).items():
                arguments += ["--perms", "0644", "--file", file_of(text.encode()), f"/etc/{name}"]
            arguments += ["--remount-ro", "/dev", "--remount-ro", "/"]
            arguments += ["--", *drop, *_resource_limits(self.limits)]
            self.popen = subprocess.Popen(
                [*arguments, "/bin/sh", "-c", _HANDSHAKE, "sh", *words],
                cwd="/",
                env=_environment(bot, tools.env) | env,
                stdin=theirs.fileno(),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=passed,
                start_new_session=True,
            )
            self._held.callback(self.popen.wait)
            self._held.callback(self.popen.kill)
            theirs.close()
            self._take_hold(ours, passed[0], list(writable))

    def _take_hold(self, channel: socket.socket, info: int, writable: list[str]) -> None:
        channel.settimeout(_SET_UP_SECONDS)
        if not channel.recv(1):
            said = self.popen.communicate(timeout=_SET_UP_SECONDS)[0].decode(errors="replace")
            raise SandboxError(f"the sandbox cannot start ({said.strip()[-300:]}). {_FIX}")
        first: int = json.loads(os.pread(info, 4096, 0))["child-pid"]
        self._first = pidfd_open(first)
        self._held.callback(os.close, self._first)

        def hold(folder: str) -> int:
            descriptor = os.open(f"/proc/{first}/root{folder}", os.O_DIRECTORY)
            self._held.callback(os.close, descriptor)
            return descriptor

        self.folders = {folder: hold(folder) for folder in writable}
        self._members = Members(first, hold("/proc"))
        channel.sendall(b"\n")


def _bubblewrap() -> str:
    if not CAN_HOST or platform.machine() not in MACHINES:
        raise SandboxError(
            "the sandbox needs Linux on x86-64 or ARM64. Run Upcard in WSL or a virtual machine, "
            "or play bots that you trust without --sandbox."
        )
    program = shutil.which("bwrap")
    if not program:
        raise SandboxError(
            "the sandbox needs bubblewrap, and there is no bwrap on PATH. "
            "Install it, as with `sudo apt install bubblewrap`."
        )
    return program


def _identity() -> tuple[int, int, list[str], list[str]]:
    """The bot's uid and gid, bubblewrap's arguments for them, and a command that assumes them."""
    if os.geteuid():
        # Linux counts processes for each user namespace apart.
        return os.getuid(), os.getgid(), ["--unshare-user", "--disable-userns"], []
    # Root's processes are not counted at all, and those of one uid are counted together. So each
    # sandbox draws its own, from the top of what there is, far from people's accounts.
    ranges = (line.split() for line in Path("/proc/self/uid_map").read_text().splitlines())
    count, first = max((min(int(count), 2**31 - 2**17), int(first)) for first, _, count in ranges)
    if count < 1000:
        raise SandboxError(
            "the sandbox has no spare uids to run bots as. Run Upcard as a user other than root."
        )
    uid = first + count - 3 - secrets.randbelow(count // 4)
    keep = ["--cap-drop", "ALL"]
    for capability in ("CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"):
        keep += ["--cap-add", capability]
    drop = ["/usr/bin/setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]
    return uid, uid, keep, [*drop, "--inh-caps=-all", "--bounding-set=-all"]


def _resource_limits(limits: Limits) -> list[str]:
    # A backstop for the time between two looks at its memory. It counts what is only reserved,
    # such as each thread's stack, so it has to be loose.
    data = (2 * limits.memory_mb + _STACK_MB * limits.processes + 512) << 20
    files = min(_OPEN_FILES, os.sysconf("SC_OPEN_MAX"))
    hard = {"nproc": limits.processes, "data": data, "nofile": files}
    hard |= {"core": 0, "msgqueue": 0, "rtprio": 0, "nice": 0}
    return ["/usr/bin/prlimit", *(f"--{name}={value}" for name, value in hard.items())]


def _etc(uid: int, gid: int) -> dict[str, str]:
    return {
        "passwd": f"bot:x:{uid}:{gid}::{_SCRATCH}:/bin/sh\n",
        "group": f"bot:x:{gid}:\n",
        "hosts": "127.0.0.1 localhost sandbox\n",
    }


def _environment(bot: Bot, tools: Mapping[str, str]) -> dict[str, str]:
    paths = [python_path(bot), tools.get("PATH", "/usr/local/bin:/usr/bin:/bin")]
    return {
        "HOME": _SCRATCH,
        "TMPDIR": _SCRATCH,
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONUNBUFFERED": "1",
        # A bot plays on one core, but is checked on all, and would start threads for each of them.
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        # LLVM's and Intel's OpenMP, which conda's NumPy loads, abort if they may not choose cores.
        "KMP_AFFINITY": "disabled",
        **tools,
        "PATH": os.pathsep.join(paths if bot.own_python else paths[::-1]),
    }
