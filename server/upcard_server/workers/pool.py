"""Where jobs run: in processes on this machine, or on whichever machines run `upcard worker`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from types import TracebackType
from typing import Protocol, Self

from upcard_server.bots.bot import Bot
from upcard_server.bots.bundle import pack
from upcard_server.bots.process import system
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.workers.events import Event
from upcard_server.workers.jobs import Job
from upcard_server.workers.local_pool import LocalPool


class Pool(Protocol):
    """Runs jobs, and passes on their events. For use by one thread, as a context manager."""

    @property
    def size(self) -> int:
        """How many jobs to keep under way. It may change from one `events` to the next."""

    @property
    def cores(self) -> int:
        """How many sandboxed jobs can run at once, each with a core to itself."""

    @property
    def busy(self) -> int:
        """How many jobs are under way."""

    def submit(self, job: Job) -> None:
        """Start a job. There must be fewer than `size` under way."""

    def events(self, timeout: float) -> list[tuple[Job, Event]]:
        """What the jobs have emitted, each ending with a `Done`. Waits only if there is none."""

    def cancel(self, job: Job) -> None:
        """Cut one job short. Its events still end with a `Done`."""

    def stop(self) -> Iterator[tuple[Job, Event]]:
        """Cut the jobs short, and give what they still had to emit."""

    def __enter__(self) -> Self: ...

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None: ...


def require_workers() -> None:
    """Refuse `upcard worker` and `--workers` on a system that cannot have them."""
    if not system.CAN_HOST:
        raise InputError(
            "workers need Linux. Use WSL or another Linux machine, "
            "or play on this one with `upcard league` and no --workers."
        )


def open_pool(
    db: Database,
    jobs: int,
    remote: bool,
    log: Callable[[str], None],
    bots: Iterable[Bot | None] = (),
) -> Pool:
    """`jobs` local workers, or the database's remote ones, once it is clear that they can be sent
    these `bots`. `log` is told of any long wait.
    """
    if not remote:
        return LocalPool(jobs)
    for bot in bots:
        if bot and bot.folder is None and bot.problem is None:
            pack(bot)
    # Only a league with workers pays for the import of Procrastinate.
    from upcard_server.workers.remote.coordinator import RemotePool

    return RemotePool(db, log)
