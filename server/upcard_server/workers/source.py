"""What a `Dispatcher` asks of whoever has jobs for it."""

from __future__ import annotations

from abc import ABC, abstractmethod

from upcard.games.base import GameError
from upcard_server.referee.game_fault import GameFault
from upcard_server.workers.events import Event, Failure
from upcard_server.workers.jobs import Job, SittingJob


class NotReady(Exception):
    """A source cannot get a job ready just now. That counts as a failure of the job."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class Source(ABC):
    """Where jobs come from. It is told how each one ended, however many tries that took."""

    patience = 0.0
    """The seconds for which a job that keeps failing is tried again."""
    max_slow_starts: int | None = 2
    """Start-up limits that a bot which has never started may use up, before it is given no more."""
    most_running: int | None = None
    """How much of the pool it may take."""
    room: int | None = None
    """If set, its jobs only fill the pool up to this many in all, and make way for any other."""

    @abstractmethod
    def next_job(self) -> Job | None:
        """A job, or None if there is none just now."""

    def companions(self) -> list[SittingJob]:
        """The sittings that may share processes with the job that it has just given.

        Each is a job of its own in all else, and no source is ever told of a `SharedJob`.
        """
        return []

    @abstractmethod
    def done(self, job: Job, events: list[Event]) -> None:
        """The job has ended well, with these events besides its matches."""

    def holds(self, job: Job) -> bool:
        """Whether the job is to be put aside for now, and cut short if it is running."""
        return False

    def forgets(self, job: Job) -> bool:
        """Whether a job that has been put aside will never be wanted again."""
        return False

    def ready(self, job: Job) -> Job:
        """The job as the pool is to get it, at each try. Raises `NotReady`."""
        return job

    def advice(self, job: Job, failure: Failure) -> str:
        """Lines to log after a failure's message."""
        return ""

    def stored(self, matches: int) -> None:  # noqa: B027 (only sittings have matches)
        """So many more of its matches are in the database."""

    def game_raised(self, job: Job, fault: GameFault) -> None:
        """The game has raised. The job goes on, and does not try that match again."""
        raise GameError(str(fault))

    def give_up(self, job: Job, failure: Failure) -> None:
        """The job will not be tried again."""
        raise failure.error()
