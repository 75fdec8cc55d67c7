"""Runs the `upcard` command on this system, as on macOS, and on Windows under Wine."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.harness import ROOT, SHARED, Upcard

WINDOWS_PYTHON = Path(os.environ.get("WINDOWS_PYTHON") or SHARED / "tools/windows-python")
"""A program that runs a Windows Python, with Upcard's dependencies, on its arguments."""


class Machine(Upcard):
    """Each command gets a new interpreter. Its output is read as UTF-8."""

    def __init__(self, folder, interpreter=sys.executable, **env):
        super().__init__(folder)
        self._interpreter, self.env = str(interpreter), env

    def python(self, *args, timeout=200, env=None, **options):
        """Run this machine's Python."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options = {"capture_output": True, "encoding": "utf-8", "timeout": timeout} | options
        return subprocess.run(self._words(args), **self._place(env), **options)

    def start(self, *args, env=None, **options):
        """Start a command in a process group of its own. The caller ends it."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        group = {"start_new_session": True}
        if sys.platform == "win32":
            group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        options = {"stdin": subprocess.DEVNULL} | pipes | group | options
        words = self._words(["-m", "upcard_server", *args])
        return subprocess.Popen(words, **self._place(env), **options)

    def interrupt(self, process):
        """Press Ctrl-C. Windows lets a program send another only Ctrl-Break."""
        process.send_signal(signal.CTRL_BREAK_EVENT if sys.platform == "win32" else signal.SIGINT)

    def _execute(self, args, timeout, **options):
        return self.python("-m", "upcard_server", *args, timeout=timeout, **options)

    def _words(self, args):
        return [self._interpreter, *map(str, args)]

    def _place(self, env):
        return {"cwd": self.folder, "env": {**os.environ, **self.env, **(env or {})}}


def as_on_macos(folder):
    return Machine(folder, PYTHONPATH=str(Path(__file__).with_name("not_linux")))


def under_wine(folder, cache):
    folders = "sdk", "server", "tests/systems/wine"
    sources = ";".join(windows_path(ROOT / name) for name in folders)
    return Machine(folder, WINDOWS_PYTHON, PYTHONPATH=sources, UPCARD_CACHE=windows_path(cache))


def windows_path(path):
    """Wine has this machine's files on drive Z."""
    return f"Z:{path}".replace("/", "\\")
