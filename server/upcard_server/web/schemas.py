"""The API's answers that are more than a row of the command line."""

from __future__ import annotations

from pydantic import BaseModel, Field

from upcard_server.records import Reason
from upcard_server.results import rows
from upcard_server.store.models import Anchor


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str


class _Position(BaseModel):
    position: int = Field(description="Names the bot in this league's routes and filters.")


# The fields of the last base class come first.
class Entry(rows.Entry, _Position):
    """One version of one bot in one league."""


class LeagueDetail(rows.LeagueWithSecret):
    """A league, with its secret, its clock and its bots."""

    move_time_ms: int
    reserve_ms: int
    entries: list[Entry]
    anchor: Anchor | None


class Against(BaseModel):
    """A bot's record against one opponent."""

    opponent: str
    wins: int
    draws: int
    losses: int


class HistoryPoint(BaseModel):
    """The running Elo after so many matches."""

    matches: int
    elo: float


class BotStanding(rows.Standing):
    """A rating, with what is behind it."""

    against: list[Against]
    history: list[HistoryPoint]


class ForfeitGroup(BaseModel):
    """A bot's forfeits in one game for one reason."""

    game: str
    reason: Reason
    matches: int
    first: str = Field(description="The first such match's id.")


class MoveTimes(BaseModel):
    """A bot's use of the clock in one game."""

    game: str
    moves: int
    mean_ms: float
    slowest_ms: float


class Bot(Entry):
    """One bot's record in one league."""

    standings: list[BotStanding]
    forfeits: list[ForfeitGroup]
    move_times: list[MoveTimes]


class MatchPage(BaseModel):
    """Some of the `total` matches that pass the filters, in schedule order."""

    total: int
    page: int
    size: int
    matches: list[rows.Match]
