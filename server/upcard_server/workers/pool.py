"""Where jobs run: in processes on this machine, or on whichever machines run `upcard worker`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import TracebackType
from typing import TYPE_CHECKING, Protocol, Self

from upcard_server.workers.local_pool import LocalPool

if TYPE_CHECKING:
    from upcard_server.store.database import Database
    from upcard_server.workers.jobs import Job


class Pool(Protocol):
    """Runs jobs, and passes on their news. For use by one thread, as a context manager."""

    @property
    def size(self) -> int:
        """How many jobs to keep under way. It may change from one `news` to the next."""

    @property
    def busy(self) -> int:
        """How many jobs are under way."""

    def submit(self, job: Job) -> None:
        """Start a job. There must be fewer than `size` under way."""

    def events(self, timeout: float) -> list[tuple[Job, object]]:
        """What the jobs have emitted, each ending with a `Done`. Waits only if there is none."""

    def stop(self) -> Iterator[tuple[Job, object]]:
        """Cut the jobs short, and give what they still had to tell."""

    def __enter__(self) -> Self: ...

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None: ...


def open_pool(
    db: Database, jobs: int, remote: bool, log: Callable[[str], None] = lambda words: None
) -> Pool:
    """`jobs` local workers, or the database's remote ones. `log` is told of any long wait."""
    if not remote:
        return LocalPool(jobs)
    from upcard_server.workers.remote.coordinator import RemotePool

    return RemotePool(db, log)
