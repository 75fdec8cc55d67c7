"""The answers about a competition, which its pages show too."""

from __future__ import annotations

from datetime import datetime

from pydantic import BaseModel, Field

from upcard_server.check.step import CheckStep
from upcard_server.competition.overview import Entrant, LastRating
from upcard_server.competition.state import Phase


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
    python_packages: list[str] = Field(description="What the host installs for Python bots.")
    python_pins: list[str] = Field(description="Their exact versions, with all that they need.")
    final_cut: int | None
    ladder: str = Field(description="A league's id.")
    final: str | None
    practice_port: int | None = Field(
        default=None, description="Where `upcard connect` finds practice, on the site's host."
    )


class Application(BaseModel):
    """A request to join."""

    code: str = Field(max_length=1000)
    name: str = Field(max_length=1000)


class Token(BaseModel):
    """A new entrant's token, which is not given again."""

    token: str


class Submission(BaseModel):
    """One upload."""

    number: int
    status: str = Field(description="queued, checking, passed or failed.")
    submitted: datetime
    sha256: str = Field(description="Of the zip, to check a download by.")
    problem: str | None
    steps: list[CheckStep]


class RatedSubmission(Submission):
    """One upload, with what it achieved on the ladder."""

    last_ratings: list[LastRating] = Field(description="Empty until a newer version replaces it.")
    version: str | None = Field(
        default=None, description="The hash of its files, as in a league. Null until it enters one."
    )


class EntrantDetail(Entrant):
    """An entrant, with their submissions, newest first."""

    submissions: list[RatedSubmission]
    refusal: str | None = Field(description="Why an upload would be refused now.")
