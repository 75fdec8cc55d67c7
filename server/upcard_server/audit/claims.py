"""What a database or an export says about a league: in the right shape, but not yet believed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import Field, ValidationError, model_validator

from upcard.games import GAMES
from upcard.games.options import Value, write_options
from upcard_server.game_spec import GameSpec, PluginVersion
from upcard_server.limits import MAX_BOTS, MAX_GAMES, MAX_LEAGUE_MATCHES, MAX_TIME_MS
from upcard_server.results import rows
from upcard_server.results.anchors import MAX_ANCHOR_ELO
from upcard_server.results.rows import MAX_FIGURE, Figure, Row, Standing
from upcard_server.store.leagues import Plan
from upcard_server.store.models import UNSTARTED, Anchor, Decks, Entry, League, LeagueOptions, Stage

FORMAT = "upcard-league"
VERSION = 2
"""An export says 1 where it can, so that a release which knows only that can verify it."""
MAX_HEADER = 200_000_000
MAX_STAGES = 1_000_000
MAX_ENTRIES = 250_000
"""With those that are excluded, as a ladder's replaced versions are."""
NONSENSE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
"""SQLite lets any column hold anything, and these are what comes of using such a value."""

_R = TypeVar("_R", bound=Row)
Hex = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]
Position = Annotated[int, Field(ge=0, lt=MAX_ENTRIES)]
Round = Annotated[int, Field(ge=1, le=MAX_FIGURE)]
Time = Annotated[int, Field(ge=0, le=MAX_TIME_MS)]


class MatchLimits(NamedTuple):
    """How large one match may be as JSON."""

    characters: int
    marks: int
    """Commas and opening brackets: it is they that make it slow to parse."""


BUILT_IN_MATCH = MatchLimits(256_000, 20_000)
PLUGIN_MATCH = MatchLimits(32_000_000, 2_000_000)


class Damaged(ValueError):
    """A row or a line that has not even the right shape. The message says where."""


def validated(model: type[_R], data: object) -> _R:
    """The data as this row. Raises `Damaged`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where, words = ".".join(map(str, first["loc"])), first["msg"]
        raise Damaged(f'"{where}": {words[0].lower()}{words[1:]}') from None


class StageClaim(Row):
    first_number: Figure
    size: Annotated[int, Field(ge=0, le=MAX_LEAGUE_MATCHES)]
    first_round: Round
    rounds: Round
    bots: Annotated[list[Position], Field(max_length=MAX_BOTS, fail_fast=True)]
    focus: Position | None
    salt: rows.Text = ""


class AnchorClaim(Row):
    position: Position
    elo: Annotated[float, Field(ge=0, le=MAX_ANCHOR_ELO)]


class PluginClaim(Row):
    kind: Literal["file", "package"]
    source: Annotated[str, Field(max_length=255)]
    version: rows.Text


class RulesClaim(Row):
    """A `GameSpec`."""

    name: rows.Text
    base: rows.Text
    options: Annotated[dict[rows.Text, Value], Field(max_length=100)]
    plugin: PluginClaim | None

    @model_validator(mode="after")
    def _is_honestly_named(self) -> Self:
        own = f"{self.base}:{write_options(self.options)}".removesuffix(":")
        if self.name in GAMES or (":" in self.name and self.name != own):
            raise ValueError("its name is that of other rules")
        return self

    def spec(self) -> GameSpec:
        plugin = PluginVersion(**dict(self.plugin)) if self.plugin else None
        return GameSpec(self.name, self.base, self.options, plugin)


class Header(rows.LeagueHeading):
    """All but the matches."""

    version: int
    move_time_ms: Time
    reserve_ms: Time
    secret: Hex
    secret_hash: Hex
    decks: Decks = "mirrored"
    abandoned: bool = False
    skip_unstarted: bool = False
    anchor: AnchorClaim | None = None
    rules: Annotated[list[RulesClaim], Field(max_length=MAX_GAMES, fail_fast=True)] = Field(
        default_factory=list
    )
    entries: Annotated[list[rows.Entry], Field(max_length=MAX_ENTRIES, fail_fast=True)]
    stages: Annotated[list[StageClaim], Field(max_length=MAX_STAGES, fail_fast=True)]
    standings: Annotated[list[Standing], Field(fail_fast=True)]

    @property
    def match_limits(self) -> MatchLimits:
        """Those for this league's games."""
        return PLUGIN_MATCH if any(game.plugin for game in self.rules) else BUILT_IN_MATCH

    def unknown_game(self) -> str | None:
        """A game that is neither built in nor described."""
        known = {*GAMES, *(game.name for game in self.rules)}
        return next((game for game in self.games if game not in known), None)

    def plan(self) -> Plan:
        """The plan that it describes."""
        settings = self.model_dump(include={"name", "games", "move_time_ms", "reserve_ms"})
        anchor = Anchor(**dict(self.anchor)) if self.anchor else None
        options = LeagueOptions(
            decks=self.decks,
            anchor=anchor,
            skip_unstarted=self.skip_unstarted,
            rules=tuple(game.spec() for game in self.rules),
        )
        secret, key = bytes.fromhex(self.secret), int(self.id[1:])
        return Plan(
            League(
                id=key, secret=secret, secret_hash=self.secret_hash, options=options, **settings
            ),
            [
                Entry(league_id=key, position=position, source="", origin="", **dict(entry))
                for position, entry in enumerate(self.entries)
            ],
            [Stage(league_id=key, **dict(stage)) for stage in self.stages],
        )


def header_fields(plan: Plan, standings: Iterable[Standing]) -> dict[str, Any]:
    """A league's header, secret included. Sources and options stay out: they hold local paths."""
    league, listed, anchor = plan.league, list(standings), plan.league.options.anchor
    tied = len({(row.game, row.rank) for row in listed}) < len(listed)
    newer = league.options.decks == "fresh" or league.abandoned or anchor or tied
    newer = newer or bool(league.options.rules) or any(row.group == UNSTARTED for row in listed)
    return {
        "format": FORMAT,
        "version": VERSION if newer else 1,
        **rows.heading_fields(league),
        "move_time_ms": league.move_time_ms,
        "reserve_ms": league.reserve_ms,
        "secret": league.secret.hex(),
        "secret_hash": league.secret_hash,
        "decks": league.options.decks,
        "abandoned": league.abandoned,
        "skip_unstarted": league.options.skip_unstarted,
        "anchor": anchor and anchor.model_dump(),
        "rules": [asdict(game) for game in league.options.rules],
        "entries": [_fields(entry, rows.Entry) for entry in plan.entries],
        "stages": [_fields(stage, StageClaim) for stage in plan.stages],
        "standings": listed,
    }


def _fields(row: Entry | Stage, model: type[Row]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in model.model_fields}


class MatchClaim(rows.Match):
    """A row of `upcard matches --deals`, with its round."""

    round: Round
    deals: rows.Deals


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
