"""What a database or an export says about a league: in the right shape, but not yet believed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from upcard.games.match import MAX_DEALS
from upcard_server.limits import MAX_BOTS, MAX_LEAGUE_MATCHES, MAX_TIME_MS
from upcard_server.records import Reason
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Entry, League, Stage

FORMAT = "upcard-league"
VERSION = 1
MAX_HEADER = 16_000_000
MAX_LINE = 256_000
MAX_STAGES = 100_000
MAX_ENTRIES = 50_000
"""With those that are excluded, as a ladder's replaced versions are."""
MAX_GAMES = 32
MAX_ROUND = 1_000_000_000
_MAX_MOVES = 104
NONSENSE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
"""SQLite lets any column hold anything, and these are what comes of using such a value."""

_T = TypeVar("_T")
Text = Annotated[str, Field(max_length=200)]
Hex = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]
Seat = Annotated[int, Field(ge=0, le=1)]
Figure = Annotated[int, Field(ge=-MAX_ROUND, le=MAX_ROUND)]
Elo = Annotated[float, Field(allow_inf_nan=False)]
Position = Annotated[int, Field(ge=0, lt=MAX_ENTRIES)]
Round = Annotated[int, Field(ge=1, le=MAX_ROUND)]
Time = Annotated[int, Field(ge=0, le=MAX_TIME_MS)]
Pair = Annotated[list[_T], Field(min_length=2, max_length=2)]
Games = Annotated[list[Text], Field(max_length=MAX_GAMES)]


class Damaged(ValueError):
    """A row or a line that has not even the right shape. The message says where."""


class _Shape(BaseModel):
    model_config = ConfigDict(strict=True)

    @classmethod
    def of(cls, data: object) -> Self:
        """The data in this shape. Raises `Damaged`."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            if not first["loc"]:
                raise Damaged("it is not a JSON object") from None
            where, words = ".".join(map(str, first["loc"])), first["msg"]
            raise Damaged(f'"{where}": {words[0].lower()}{words[1:]}') from None


class EntryClaim(_Shape):
    name: Text
    version: Text
    games: Games
    excluded: bool = False


class StageClaim(_Shape):
    first_number: Figure
    size: Annotated[int, Field(ge=0, le=MAX_LEAGUE_MATCHES)]
    first_round: Round
    rounds: Round
    bots: Annotated[list[Position], Field(max_length=MAX_BOTS, fail_fast=True)]
    focus: Position | None


class StandingClaim(_Shape):
    game: Text
    rank: Figure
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
    group: Figure
    above_next: float | None


class Header(_Shape):
    """All but the matches."""

    id: Annotated[str, Field(pattern=r"^L[1-9][0-9]{0,8}$")]
    name: Text
    started: Text
    finished: Text | None
    games: Games
    move_time_ms: Time
    reserve_ms: Time
    secret: Hex
    secret_hash: Hex
    entries: Annotated[list[EntryClaim], Field(max_length=MAX_ENTRIES, fail_fast=True)]
    stages: Annotated[list[StageClaim], Field(max_length=MAX_STAGES, fail_fast=True)]
    standings: Annotated[list[StandingClaim], Field(fail_fast=True)]

    def plan(self) -> Plan:
        """The plan that it describes."""
        settings = self.model_dump(include={"name", "games", "move_time_ms", "reserve_ms"})
        secret, key = bytes.fromhex(self.secret), int(self.id[1:])
        return Plan(
            League(id=key, secret=secret, secret_hash=self.secret_hash, **settings),
            [
                Entry(league_id=key, position=position, source="", origin="", **dict(entry))
                for position, entry in enumerate(self.entries)
            ],
            [Stage(league_id=key, **dict(stage)) for stage in self.stages],
        )


def header_fields(plan: Plan, standings: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """A league's header, secret included. Sources and options stay out: they hold local paths."""
    league = plan.league
    return {
        "format": FORMAT,
        "version": VERSION,
        "id": f"L{league.id}",
        "name": league.name,
        "started": league.started_at.isoformat(timespec="seconds"),
        "finished": league.finished_at and league.finished_at.isoformat(timespec="seconds"),
        "games": league.games,
        "move_time_ms": league.move_time_ms,
        "reserve_ms": league.reserve_ms,
        "secret": league.secret.hex(),
        "secret_hash": league.secret_hash,
        "entries": [_fields(entry, EntryClaim) for entry in plan.entries],
        "stages": [_fields(stage, StageClaim) for stage in plan.stages],
        "standings": list(standings),
    }


def _fields(row: Entry | Stage, shape: type[_Shape]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in shape.model_fields}


class MoveClaim(_Shape):
    seat: Seat
    move: Text


class DealClaim(_Shape):
    dealer: Seat
    deck: Annotated[list[Text], Field(max_length=52)]
    moves: Annotated[list[MoveClaim], Field(max_length=_MAX_MOVES, fail_fast=True)]
    points: Pair[Figure]


class ForfeitClaim(_Shape):
    bot: Text
    reason: Annotated[Reason, Field(strict=False)]


class MatchClaim(_Shape):
    """A row of `upcard matches --deals`, with its round."""

    game: Text
    round: Round
    bots: Pair[Text]
    winner: Text | None
    score: Pair[Figure]
    moves: Figure
    forfeit: ForfeitClaim | None
    deals: Annotated[list[DealClaim], Field(max_length=MAX_DEALS, fail_fast=True)]


class Found(NamedTuple):
    """One row or line of a source."""

    label: str
    """The match's id, or failing that where it was found."""
    number: int | None
    match: MatchClaim | Damaged
    turn: bytes = b""
    """The turn that a forfeit was charged for. Only a database has it."""
    moves_by_seat: tuple[int, int] | None = None


@dataclass(frozen=True)
class Claims:
    """A league as one source has it."""

    header: Header
    matches: Iterable[Found]
    file_size: int | None = None
    """An export's size, which bounds the work that it may ask for. None for a database."""
    rated: int | None = None
    """How many matches the standings are of, while the league is unfinished."""
    standings_damage: str | None = None
