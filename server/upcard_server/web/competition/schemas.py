"""The answers about a competition, which its pages show too."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from upcard_server.competition.state import Phase
from upcard_server.records import Reason


class Competition(BaseModel):
    """The competition's terms, and how far it has got."""

    name: str
    phase: Phase
    games: list[str]
    move_time_ms: int
    reserve_ms: int
    opens: datetime | None
    deadline: datetime
    time_zone: str | None
    can_join: bool = Field(description="Whether a join code would be taken now.")
    upload_mb: int
    uploads_per_hour: int
    memory_mb: int
    processes: int
    scratch_mb: int
    final_cut: int | None
    ladder: str = Field(description="A league's id.")
    final: str | None


class Application(BaseModel):
    """A request to join."""

    code: str = Field(max_length=1000)
    name: str = Field(max_length=1000)


class Token(BaseModel):
    """A new entrant's token, which is not given again."""

    token: str


class Step(BaseModel):
    """One step of a submission's check."""

    name: str
    passed: bool | None = Field(description="Null if it was skipped.")
    detail: str
    fix: str


class Submission(BaseModel):
    """One upload."""

    number: int
    status: str = Field(description="queued, checking, passed or failed.")
    submitted: datetime
    sha256: str
    problem: str | None
    steps: list[Step]


class Entrant(BaseModel):
    """An entrant or a house bot."""

    id: int
    name: str
    email: str
    house: bool
    disqualified: bool
    in_play: int | None = Field(description="The number of the submission that plays.")
    latest: int | None = Field(description="The number of the latest submission.")
    status: str | None = Field(description="The status of the latest submission.")


class EntrantDetail(Entrant):
    """An entrant, with their submissions, newest first."""

    submissions: list[Submission]
    refusal: str | None = Field(description="Why an upload would be refused now.")


class Log(BaseModel):
    """What a bot printed in one sitting."""

    match: str = Field(description="The id of the sitting's first match.")
    game: str
    bot: str
    opponent: str
    seat: int
    text: str


class Evidence(BaseModel):
    """A forfeit, as the one who forfeited may see it."""

    match: str
    game: str
    bot: str
    opponent: str
    reason: Reason
    detail: str
    log: str
    turn: dict[str, Any] | None = Field(description="The turn that it owed an answer to.")


class Result(BaseModel):
    """An entrant's result in one game."""

    entrant: str
    house: bool
    status: str
    version: int | None
    game: str
    rank: int | None
    elo: float | None
    low: float | None
    high: float | None
    wins: int | None
    draws: int | None
    losses: int | None
    forfeits: int | None


class HostResult(Result):
    """The same, with what only the host may see."""

    email: str
    problem: str | None
