"""What a job says back. Its last event is always `Done`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from upcard_server.check.step import CheckStep
from upcard_server.errors import InputError, RefereeError
from upcard_server.records import DealRecord, MatchRecord
from upcard_server.referee.game_fault import GameFault


@dataclass(frozen=True)
class BuildFailure:
    """A bot could not be built on this machine."""

    bot: str
    detail: str


@dataclass(frozen=True)
class Invitation:
    """Where a guest is to say hello, on this machine, and with which token."""

    address: str
    token: str


@dataclass(frozen=True)
class DealsSoFar:
    """The match at a person's turn. It holds whole decks: show it only as their seat saw it."""

    deals: list[DealRecord]


@dataclass(frozen=True)
class SeatReport:
    """What there is to say about one seat once its sitting has ended, or been stopped."""

    seat: int
    log: str
    started: bool
    slow_start: str | None
    """The fault, if the bot used up the start-up limit."""


@dataclass(frozen=True)
class ProcessLog:
    """What one process of a `SharedJob` has printed, once it has ended."""

    position: int
    sittings: list[int]
    """The first match of each that it has played in."""
    log: str


@dataclass(frozen=True)
class Withdrawn:
    """A bot has gone wrong in a `SharedJob`, so each of its sittings needs a process of its own."""

    withdrawn: str
    """Its name."""


@dataclass(frozen=True)
class Forgone:
    """Matches of a `SharedJob` that are not to be played, since the game drops so many."""

    unplayed: list[int]


@dataclass(frozen=True)
class Stored:
    """The matches that a remote worker has stored itself."""

    numbers: list[int]


@dataclass(frozen=True)
class Failure:
    """Why a job was not finished. No bot forfeits for it."""

    kind: Literal["lost", "changed", "input", "packages", "game", "ours"]
    """Its worker died; a bot's files changed; the user can put it right; this machine cannot get
    some Python packages, or cannot load the game, though another may; a fault in Upcard."""
    message: str
    bot: str | None = None
    """The bot whose files changed."""

    def error(self) -> Exception:
        """What to raise."""
        return (RefereeError if self.kind in ("lost", "ours") else InputError)(self.message)


WORKER_LOST = Failure("lost", "worker processes keep dying. Is the machine short of memory?")


@dataclass(frozen=True)
class Done:
    """The job is over, and the worker is free."""

    failure: Failure | None = None


Event = (
    MatchRecord
    | SeatReport
    | ProcessLog
    | Withdrawn
    | Forgone
    | CheckStep
    | BuildFailure
    | Invitation
    | DealsSoFar
    | Stored
    | GameFault
    | Done
)
Emit = Callable[[Event], None]
