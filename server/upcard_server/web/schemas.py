"""The API's answers. Where the command line prints the same thing, the fields are the same."""

from __future__ import annotations

from pydantic import BaseModel, Field

from upcard_server.records import Reason


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str


class League(BaseModel):
    """A league, and how far it has got."""

    id: str = Field(examples=["L1"])
    name: str
    started: str = Field(json_schema_extra={"format": "date-time"})
    finished: str | None = Field(json_schema_extra={"format": "date-time"})
    games: list[str]
    bots: int
    played: int
    scheduled: int
    secret_hash: str


class Entry(BaseModel):
    """One version of one bot in one league."""

    position: int = Field(description="Names the bot in this league's routes and filters.")
    name: str
    version: str = Field(description="A hash of its files.")
    games: list[str]
    excluded: bool = Field(description="Left out of the ratings: replaced, or disqualified.")


class LeagueDetail(League):
    """A league, with its secret, its clock and its bots."""

    secret: str | None = Field(description="Null while a bot may still have to play its decks.")
    move_time_ms: int
    reserve_ms: int
    entries: list[Entry]


class Standing(BaseModel):
    """One bot's rating in one game. `low` and `high` bound its 95% interval."""

    game: str
    rank: int
    bot: str
    elo: float
    low: float
    high: float
    wins: int
    draws: int
    losses: int
    forfeits: int
    running_elo: float
    provisional: bool
    group: int = Field(description="Ratings can be compared only within a group.")
    above_next: float | None = Field(description="The chance that it is stronger than the next.")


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


class BotStanding(Standing):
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


class Forfeit(BaseModel):
    """Who forfeited a match, and why."""

    bot: str
    reason: Reason
    detail: str | None = Field(
        description="Null while the league's cards are withheld, and always in a competition."
    )


class Match(BaseModel):
    """A match's result. Lists are by seat."""

    id: str = Field(examples=["L1-17"])
    game: str
    bots: list[str]
    winner: str | None
    score: list[int]
    moves: int
    forfeit: Forfeit | None


class MatchPage(BaseModel):
    """Some of the `total` matches that pass the filters, in schedule order."""

    total: int
    page: int
    size: int
    matches: list[Match]


class Move(BaseModel):
    """A move, in notation."""

    seat: int
    move: str


class Deal(BaseModel):
    """One shuffle, played out."""

    dealer: int
    deck: list[str]
    moves: list[Move]
    points: list[int]


class MatchDetail(Match):
    """A match, move by move."""

    deals: list[Deal] | None = Field(description="Null while the league's cards are withheld.")
