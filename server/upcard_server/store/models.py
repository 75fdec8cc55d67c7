"""The tables. Every change to them needs a migration."""

from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import JSON, BigInteger, Dialect, Index, TypeDecorator, UniqueConstraint, text
from sqlmodel import Field, SQLModel

from upcard_server.game_spec import GameSpec, from_stored
from upcard_server.limits import Limits

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(column_0_label)s",
    "uq": "uq_%(table_name)s_%(column_0_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
_FORFEITED = text("forfeit_reason IS NOT NULL")


class DuelOptions(BaseModel, frozen=True):
    """What a duel is to find out."""

    test: dict[Literal["elo0", "elo1", "alpha", "beta", "model"], Any]
    """The fields of its `Hypotheses`."""
    matches: int
    """Where it gives up."""


Decks = Literal["mirrored", "fresh"]
"""Both matches of a pair, and every pairing, get the same decks; or each match gets its own."""


class Anchor(BaseModel, frozen=True):
    """An entry whose rating is fixed, in place of the field's mean."""

    position: int
    elo: float


class LeagueOptions(BaseModel, frozen=True):
    """The settings of a league that have no column, and that `resume` must repeat."""

    tables: int | None = None
    seeded: bool = False
    decks: Decks = "mirrored"
    anchor: Anchor | None = None
    precision: float | None = None
    max_matches: int | None = None
    gauntlet: int | None = None
    """The position of the entry whose pairings are played, with those of its other values."""
    gauntlet_alone: bool = False
    """Whether that entry's other values are its opponents instead."""
    sandbox: Limits | None = None
    duel: DuelOptions | None = None
    competition: Literal["ladder", "final", "challenge"] | None = None
    skip_unstarted: bool = False
    """Whether the matches of an entry that never started are left out of the fit."""
    rules: tuple[GameSpec, ...] = ()
    """Those of its games that are house rules or plug-ins."""


class _StoredOptions(TypeDecorator[LeagueOptions]):
    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: LeagueOptions | None, dialect: Dialect) -> object:
        return value and value.model_dump(mode="json", exclude_defaults=True)

    def process_result_value(self, value: object, dialect: Dialect) -> LeagueOptions:
        return LeagueOptions.model_validate(value)


def now() -> datetime:
    """The present moment, in UTC."""
    return datetime.now(UTC)


class League(SQLModel, table=True):
    """A set of matches under one secret and one clock."""

    id: int = Field(default=None, primary_key=True)
    name: str
    games: list[str] = Field(sa_type=JSON)
    move_time_ms: int
    reserve_ms: int
    secret: bytes
    secret_hash: str
    options: LeagueOptions = Field(default_factory=LeagueOptions, sa_type=_StoredOptions)
    started_at: datetime = Field(default_factory=now)
    finished_at: datetime | None = None
    abandoned: bool = False
    """Whether it was finished by hand, with matches unplayed."""

    @property
    def specs(self) -> tuple[GameSpec, ...]:
        """What its `games` stand for."""
        return from_stored(self.games, self.options.rules)

    def spec(self, game: str) -> GameSpec:
        """What one of them does."""
        return from_stored([game], self.options.rules)[0]


class Entry(SQLModel, table=True):
    """One version of one bot in one league."""

    __table_args__ = (UniqueConstraint("league_id", "name", "version"),)

    league_id: int = Field(foreign_key="league.id", primary_key=True)
    position: int = Field(primary_key=True)
    name: str
    version: str
    games: list[str] = Field(sa_type=JSON)
    source: str
    origin: str
    excluded: bool = False
    """Disqualified, or replaced by a newer version: its matches stay, but are not rated."""
    submission_id: int | None = Field(default=None, foreign_key="submission.id")
    """In a competition, the upload that it is, and so whose it is."""
    last_ratings: dict[str, list[float]] | None = Field(default=None, sa_type=JSON)
    """For a version that was replaced: by game, the Elo and the interval that it then had."""
    student: str | None = None
    """Who handed it in, if it came from a folder or archive of many bots."""
    params: dict[str, str] = Field(
        default_factory=dict, sa_type=JSON, sa_column_kwargs={"server_default": "{}"}
    )
    """What `--param` gave it. They are no part of its version."""
    base_name: str | None = None
    """With `params`, its name without them."""

    @property
    def family(self) -> str:
        """The name that it shares with the same bot under other values."""
        return self.base_name or self.name


class Stage(SQLModel, table=True):
    """A stretch of a league's schedule: some rounds of some pairings."""

    league_id: int = Field(foreign_key="league.id", primary_key=True)
    first_number: int = Field(primary_key=True, sa_type=BigInteger)
    size: int = Field(sa_type=BigInteger)
    first_round: int
    rounds: int
    bots: list[int] = Field(sa_type=JSON)
    """The positions of the entries that take part."""
    focus: int | None = None
    """If set, only this entry's pairings are played."""
    salt: str = ""
    """In a competition, random and as secret as the league's secret. It goes into fresh decks, so
    that a stage which is scheduled again after a restore has other cards."""


class Match(SQLModel, table=True):
    """A match's result. The 0 and 1 in the names are seats, and a bot is an entry's position."""

    __table_args__ = (
        Index(
            "ix_match_forfeit",
            *("league_id", "forfeit_reason", "game", "bot0", "bot1", "forfeit_seat"),
            sqlite_where=_FORFEITED,
            postgresql_where=_FORFEITED,
        ),
        # SQLite then keeps the rows in schedule order, which is how they are read.
        {"sqlite_with_rowid": False},
    )

    league_id: int = Field(foreign_key="league.id", primary_key=True)
    number: int = Field(primary_key=True, sa_type=BigInteger)
    game: str
    round: int
    bot0: int
    bot1: int
    winner: int | None
    score0: int
    score1: int
    moves0: int
    moves1: int
    seconds0: float
    seconds1: float
    slowest0: float
    slowest1: float
    forfeit_seat: int | None
    forfeit_reason: str | None


class Record(SQLModel, table=True):
    """The bulk of a match, apart from its result so that results are quick to scan."""

    league_id: int = Field(foreign_key="league.id", primary_key=True)
    number: int = Field(primary_key=True, sa_type=BigInteger)
    deals: bytes
    forfeit_detail: str | None
    forfeit_turn: bytes | None
    forfeit_log: str | None
    notes0: bytes | None = None
    notes1: bytes | None = None


class Log(SQLModel, table=True):
    """What one bot printed in one sitting, or one shared process in all of its own, capped."""

    id: int = Field(default=None, primary_key=True)
    league_id: int = Field(foreign_key="league.id", index=True)
    game: str
    bot: int
    opponent: int
    seat: int
    first_number: int = Field(sa_type=BigInteger)
    last_number: int = Field(sa_type=BigInteger)
    text: str
    opponents: list[int] = Field(
        default_factory=list, sa_type=JSON, sa_column_kwargs={"server_default": "[]"}
    )
    """Those of a shared process. `opponent` and `seat` are then those of its first match."""

    @property
    def other_opponents(self) -> int:
        """How many it has played besides `opponent`."""
        return max(len(self.opponents) - 1, 0)


UNSTARTED = 0
"""The group, and the Elo, of an entry that never started and so has no rating."""


class Rating(SQLModel, table=True):
    """One row of the standings, as it was when the league had `as_of` matches."""

    league_id: int = Field(foreign_key="league.id", primary_key=True)
    game: str = Field(primary_key=True)
    bot: int = Field(primary_key=True)
    as_of: int = Field(sa_type=BigInteger)
    rank: int
    """Equal ratings share one, though not as the first release stored them."""
    elo: float
    low: float
    high: float
    provisional: bool
    group: int
    """Ratings can be compared only within a group of bots that are linked by matches."""
    above_next: float | None
    """The chance that it is really stronger than the next in its group."""
    forfeits: int
    against: list[list[int]] = Field(sa_type=JSON)
    """For each opponent: its position, then wins, draws and losses."""
    history: list[list[float]] = Field(sa_type=JSON)
    """The running Elo, as points of pairs played and rating."""

    @property
    def started(self) -> bool:
        """If not, this row only holds its place at the end."""
        return self.group != UNSTARTED


class Bundle(SQLModel, table=True):
    """A bot's files as a zip, under the SHA-256 of those bytes."""

    digest: str = Field(primary_key=True)
    data: bytes


class Competition(SQLModel, table=True):
    """The competition. A database holds one at most, with the id 1."""

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    settings: dict[str, Any] = Field(sa_type=JSON)
    host_token_hash: str
    join_code_hash: str | None
    ladder_id: int = Field(foreign_key="league.id")
    final_id: int | None = Field(default=None, foreign_key="league.id")


class Entrant(SQLModel, table=True):
    """Somebody who may submit bots, or a house bot."""

    id: int = Field(default=None, primary_key=True)
    name: str
    key: str = Field(unique=True)
    """The name without case or spacing, so that nobody can pass for another."""
    email: str = ""
    token_hash: str | None = Field(default=None, unique=True)
    house: bool = False
    disqualified: bool = False
    joined_at: datetime = Field(default_factory=now)
    original_name: str | None = None
    """If the host has renamed them, the name that they were entered under, as a roster has it."""
    removed: bool = False
    """No longer an entrant, and also `disqualified`. The row stays, since matches refer to it."""


class Announcement(SQLModel, table=True):
    """Plain text from the host, for everybody to read."""

    id: int = Field(default=None, primary_key=True)
    text: str
    posted_at: datetime = Field(default_factory=now)
    withdrawn: bool = False


class Submission(SQLModel, table=True):
    """One upload."""

    __table_args__ = (UniqueConstraint("entrant_id", "number"),)

    id: int = Field(default=None, primary_key=True)
    entrant_id: int = Field(foreign_key="entrant.id")
    number: int
    """Among the entrant's own, from 1."""
    bundle: str = Field(foreign_key="bundle.digest")
    status: str = Field(default="queued", index=True)
    """One of "queued", "checking", "passed" and "failed"."""
    problem: str | None = None
    """Why it failed, and the fix."""
    steps: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
    """The steps of its check."""
    submitted_at: datetime = Field(default_factory=now)


class Challenge(SQLModel, table=True):
    """A few unrated matches that an entrant has asked for: a league in which they are entry 0."""

    league_id: int = Field(
        foreign_key="league.id", primary_key=True, sa_column_kwargs={"autoincrement": False}
    )
    challenger_id: int = Field(foreign_key="entrant.id")
    opponent_id: int = Field(foreign_key="entrant.id")
    status: str = Field(index=True)
    """A `Status` of competition/challenges.py."""
