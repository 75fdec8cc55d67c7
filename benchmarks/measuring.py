"""Runs the `upcard` command as a user does, and sums up repeated measurements."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import psutil
import sqlalchemy as sa

from upcard_server.store.database import Database
from upcard_server.store.matches import MATCH

UPCARD = str(Path(sys.executable).with_name("upcard"))
WATCH_SECONDS = 0.2

# An installed package has its bytecode. Without it, each process would compile its imports again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def machine() -> str:
    return f"{os.cpu_count()} cores, Python {sys.version.split()[0]}, grpcio {version('grpcio')}"


def spread(values: Sequence[float], form: str = ".1f") -> str:
    """The median, then the least and the most."""
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def children_cpu() -> float:
    """The CPU seconds of all the commands that have ended, and of what they started."""
    times = os.times()
    return times.children_user + times.children_system


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of its largest process, if it was watched."""


def run(*command: str, watch: bool = False) -> Run:
    """Time a command from start to exit. Watching its memory slows it a little."""
    with tempfile.TemporaryFile("w+") as errors:
        start, peak = perf_counter(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        while watch and process.poll() is None:
            with suppress(psutil.Error, OSError):
                peak = max(peak, *map(peak_bytes, [process, *process.children(recursive=True)]))
            with suppress(psutil.TimeoutExpired):
                process.wait(WATCH_SECONDS)
        if process.wait():
            errors.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{errors.read()}")
        return Run(perf_counter() - start, peak / 1e6)


def peak_bytes(process: psutil.Process) -> int:
    """The most that it has had in memory so far, which Linux keeps count of."""
    _, found, rest = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")
    return int(rest.split()[0]) * 1024 if found else 0


class Played(NamedTuple):
    run: Run
    matches: int
    moves: int
    stored_bytes: int


def league(*arguments: str, watch: bool = False) -> Played:
    """The whole `upcard league` command on a new database, and what it has stored there."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "league.db")
        took = run(UPCARD, "league", *arguments, "--seed", "1", "--db", str(file), watch=watch)
        totals = sa.select(
            sa.func.count(),
            sa.func.sum(MATCH.c.moves0 + MATCH.c.moves1),
            sa.func.count(MATCH.c.forfeit_reason),
        )
        with Database(str(file)) as db, db.reading() as session:
            matches, moves, forfeits = session.connection().execute(totals).one()
        if forfeits:
            raise SystemExit(f"league {' '.join(arguments)}: {forfeits} forfeits, so no figure.")
        return Played(took, matches, moves, file.stat().st_size)
