"""The rows that the command line, the site and an export share. Columns are `model_fields`.

The limits are those that `verify` holds a stranger's export to. A field that is added later needs
a default, so that older exports still verify.
"""

from __future__ import annotations

from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from upcard.plugins.values import MAX_DEALS, MAX_DECK, MAX_MOVES
from upcard_server.limits import MAX_GAMES, MAX_PARAMS
from upcard_server.records import Reason
from upcard_server.store import models
from upcard_server.store.leagues import LeagueSummary

MAX_FIGURE = 1_000_000_000

_T = TypeVar("_T")
Text = Annotated[str, Field(max_length=200)]
Moment = Annotated[Text, Field(json_schema_extra={"format": "date-time"})]
Seat = Annotated[int, Field(ge=0, le=1)]
Figure = Annotated[int, Field(ge=-MAX_FIGURE, le=MAX_FIGURE)]
Elo = Annotated[float, Field(allow_inf_nan=False)]
Pair = Annotated[list[_T], Field(min_length=2, max_length=2)]
Games = Annotated[list[Text], Field(max_length=MAX_GAMES)]


class Row(BaseModel):
    """Converts no value, and ignores the fields of later releases."""

    model_config = ConfigDict(strict=True, json_schema_serialization_defaults_required=True)


class LeagueHeading(Row):
    """How a league's row and an export's header both begin."""

    id: str = Field(pattern=r"^L[1-9][0-9]{0,8}$", examples=["L1"])
    name: Text
    started: Moment
    finished: Moment | None
    games: Games


def heading_fields(league: models.League) -> dict[str, Any]:
    """The fields of a `LeagueHeading`, not yet validated."""
    return {
        "id": f"L{league.id}",
        "name": league.name,
        "started": league.started_at.isoformat(timespec="seconds"),
        "finished": league.finished_at and league.finished_at.isoformat(timespec="seconds"),
        "games": league.games,
    }


class League(LeagueHeading):
    """A league, and how far it has got."""

    bots: int
    played: int
    scheduled: int
    secret_hash: str

    @classmethod
    def of(cls, summary: LeagueSummary, **more: Any) -> Self:
        """The league's row. `more` has the fields that a subclass adds."""
        league, counts = summary.league, vars(summary)
        more |= {"decks": league.options.decks, "abandoned": league.abandoned}
        return cls(**heading_fields(league), **counts, secret_hash=league.secret_hash, **more)


class LeagueWithSecret(League):
    """The same, with what its decks follow from."""

    secret: str | None = Field(description="Null while a bot may still have to play its decks.")
    decks: models.Decks
    abandoned: bool = Field(description="Whether it was closed with matches unplayed.")


class Entry(Row):
    """One version of one bot in one league."""

    name: Text
    version: Text = Field(description="A hash of its files.")
    games: Games
    excluded: bool = Field(False, description="Left out of the ratings: replaced, or disqualified.")
    params: dict[Text, Text] = Field(
        default_factory=dict, max_length=MAX_PARAMS, description="What `--param` gave it."
    )


class Standing(Row):
    """One bot's rating in one game. `low` and `high` bound its 95% interval."""

    game: Text
    rank: Figure = Field(description="Equal results share one: 1, 1, 3.")
    bot: Text
    elo: Elo
    low: Elo
    high: Elo
    wins: Figure
    draws: Figure
    losses: Figure
    forfeits: Figure
    running_elo: Elo
    provisional: bool
    group: Figure = Field(
        description="Ratings can be compared only within a group. "
        "0 is for entries that never started, whose `elo` is 0 and no rating."
    )
    above_next: float | None = Field(description="The chance that it is stronger than the next.")


class Forfeit(Row):
    """Who forfeited a match, and why."""

    bot: Text
    reason: Reason = Field(strict=False)
    detail: str | None = Field(
        None, description="Null while the league's logs are withheld, and always in a competition."
    )


class Match(Row):
    """A match's result. Lists are by seat."""

    id: str = Field(examples=["L1-17"])
    game: Text
    bots: Pair[Text]
    winner: Text | None
    score: Pair[Figure]
    moves: Figure
    forfeit: Forfeit | None


class MatchTimes(Row):
    """A match's thinking times, by seat. They differ from run to run, so no export has them."""

    total_ms: Pair[float]
    mean_ms: Pair[float | None] = Field(description="For a turn. Null if the seat had none.")
    slowest_ms: Pair[float]


class Move(Row):
    """A move, in notation."""

    seat: Seat
    move: Text


class Deal(Row):
    """One shuffle, played out."""

    dealer: Seat
    deck: list[Text] = Field(max_length=MAX_DECK // 2, fail_fast=True)
    moves: list[Move] = Field(max_length=MAX_MOVES, fail_fast=True)
    points: Pair[Figure]


Deals = Annotated[list[Deal], Field(max_length=MAX_DEALS, fail_fast=True)]


class MatchDetail(Match):
    """A match, move by move."""

    deals: Deals | None = Field(description="Null while the league's cards are withheld.")
