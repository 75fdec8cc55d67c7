"""What a worker can be asked to do: work that starts other people's programs."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, replace

from upcard_server.bots.bot import Bot
from upcard_server.game_spec import GameSpec
from upcard_server.referee.terms import Terms


@dataclass(frozen=True)
class BuildJob:
    """Get a bot ready to start. Emits a `BuildFailure` if it cannot be."""

    bot: Bot


@dataclass(frozen=True)
class CheckJob:
    """Check a bot. Emits a `CheckStep` for each step, and a `BuildFailure` if there is one.

    A step in which the game raises is skipped, with a `GameFault`.
    """

    bot: Bot
    games: tuple[GameSpec, ...]
    move_time_ms: int
    reserve_ms: int


@dataclass(frozen=True)
class GuestSeat:
    """A player that we do not start. It may remember decks, so its sitting needs a new secret."""

    timed: bool
    """Whether the clock holds for it too."""


@dataclass(frozen=True)
class SittingJob:
    """Play a block of matches, after building any bot that is not built on this machine.

    Emits an `Invitation` for a guest, a `MatchRecord` for each match, and a `SeatReport` for each
    seat; for an untimed guest, also the `DealsSoFar` before each of its turns.
    A match in which the game raises gives a `GameFault`; with an untimed guest, it fails the job.
    If a build fails, it emits a `BuildFailure` and fails: nobody forfeits.
    """

    terms: Terms
    seats: tuple[Bot | GuestSeat, Bot | GuestSeat]
    matches: list[tuple[int, int]]
    """Each a number and a round."""
    tables: int | None = None
    league_id: int = 0
    positions: tuple[int, int] = (0, 1)
    """Those of the bots in that league, by seat."""

    def without(self, numbers: Container[int]) -> SittingJob:
        """The same, less these matches."""
        return replace(self, matches=[match for match in self.matches if match[0] not in numbers])


@dataclass(frozen=True)
class SharedJob:
    """Play sittings of one league and game, on fresh decks, with one process for each bot.

    Emits a `MatchRecord` or a `GameFault` for each match, and a `ProcessLog` for each process.
    It may end well with matches unplayed: those of a bot that is `Withdrawn`, and those that it
    did not begin in time. They are to be handed out again, unless they are `Forgone`.
    """

    sittings: list[SittingJob]


Job = BuildJob | CheckJob | SittingJob | SharedJob


def sittings_of(job: Job) -> list[SittingJob]:
    """The sittings that a job plays."""
    if isinstance(job, SharedJob):
        return job.sittings
    return [job] if isinstance(job, SittingJob) else []


def games_of(job: Job) -> tuple[GameSpec, ...]:
    """The games that a job plays."""
    if sittings := sittings_of(job):
        return (sittings[0].terms.game,)
    return job.games if isinstance(job, CheckJob) else ()


def bots_of(job: Job) -> list[Bot]:
    """The bots that a job runs."""
    if isinstance(job, SharedJob):
        return [*dict.fromkeys(bot for each in job.sittings for bot in bots_of(each))]
    seats = job.seats if isinstance(job, SittingJob) else [job.bot]
    return [seat for seat in seats if isinstance(seat, Bot)]
