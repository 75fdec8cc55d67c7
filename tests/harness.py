"""Runs the real `upcard` command in a folder of its own, with bots written for the test."""

import io
import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pytest

from tests.forking import run_forked

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "upcard_server"]


class Upcard:
    """Commands are forked from a process that has loaded the large libraries, which is quick."""

    def __init__(self, folder):
        self.folder = folder

    @property
    def fresh(self):
        """The same with a new interpreter for each command, as a user has it."""
        return FreshUpcard(self.folder)

    @property
    def inline(self):
        """The same in this process, which is quicker still. For commands that start no bot."""
        return InlineUpcard(self.folder)

    def run(self, *args, status=0, timeout=200, **options):
        """Run a command, and check its exit status unless `status` is None."""
        done = self._execute(list(map(str, args)), timeout, **options)
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def _execute(self, args, timeout):
        return run_forked(args, self.folder, timeout)

    def start(self, *args, **options):
        """Start a command in a session of its own. The caller ends it."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [*COMMAND, *map(str, args)]
        return subprocess.Popen(command, cwd=self.folder, start_new_session=True, **pipes)

    def rows(self, *args, **options):
        return json.loads(self.run(*args, "--format", "json", **options).stdout)

    def refusal(self, *args):
        """The one line with which a command refuses bad input."""
        done = self.run(*args, status=2)
        assert done.stdout == ""
        assert len(done.stderr.splitlines()) == 1, done.stderr
        return done.stderr

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), "utf-8", newline="\n")
        return name

    def bot(self, name, body="", setup="", run="upcard.run(choose)"):
        """Write an SDK bot. `body` starts `choose`, which otherwise plays at random."""
        lines = [
            "import os, sys, time, upcard",
            textwrap.dedent(setup),
            "def choose(turn):",
            textwrap.indent(textwrap.dedent(body), "    "),
            "    return turn.rng.choice(turn.legal_moves)",
            textwrap.dedent(run),
        ]
        return self.write(f"{name}.py", "\n".join(lines))


class FreshUpcard(Upcard):
    """Its commands also take `env`, to add to the environment, and `subprocess.run`'s options."""

    def _execute(self, args, timeout, env=None, **options):
        return subprocess.run(
            [*COMMAND, *args],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
            **options,
        )


class InlineUpcard(Upcard):
    def _execute(self, args, timeout):
        from upcard_server.cli.main import main

        with (
            chdir(self.folder),
            mock.patch("sys.argv", ["upcard", *args]),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as errors,
            pytest.raises(SystemExit) as end,
        ):
            main()
        return subprocess.CompletedProcess(args, end.value.code, out.getvalue(), errors.getvalue())


def wait_for(condition, seconds=60, pause=0.02):
    """The first true value of `condition()`. One that is costly to ask wants a longer pause."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the wait ran out"
        time.sleep(pause)
    return value


def unavailable(reason):
    """Skip for want of a tool, except in CI, which must install it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            unavailable(f"{program} is not installed")
