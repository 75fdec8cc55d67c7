"""What `upcard diff` has found, in the form that users see."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel


class PositionCount(BaseModel):
    """The turns of one kind."""

    position: str
    turns: int
    disagreements: int


class ChangeCount(BaseModel):
    """How often NEW made one kind of move where OLD made another, or another of that kind."""

    new: str
    old: str
    disagreements: int


class GameCounts(BaseModel):
    """The turns of one game that had a choice, and to which both bots gave a legal move."""

    game: str
    turns: int
    disagreements: int
    positions: list[PositionCount]
    changes: list[ChangeCount]


class Place(BaseModel):
    """Where a turn is stored, numbered as in `upcard replay`."""

    game: str
    match: str
    deal: int
    move: int


class Choice(BaseModel):
    """One bot's answer in an example."""

    move: str
    note: str | None
    reproduce: str


class Example(Place):
    """A turn on which they disagree, also when each is given it alone."""

    position: str
    view: list[str]
    new: Choice
    old: Choice


class FaultGroup(Place):
    """One bot's faults for one reason, and one of the turns."""

    bot: str
    reason: str
    turns: int
    detail: str
    reproduce: str | None
    """None if the turn alone does not bring the fault back."""


class SelfDisagreement(BaseModel):
    """A bot that, given some of the turns again, changed its answers."""

    bot: str
    turns: int
    disagreements: int
    cause: Literal["chance", "memory"]


class DiffReport(BaseModel):
    """A comparison's row."""

    league: str
    new: str
    old: str
    identical: bool
    turns: int
    disagreements: int
    forced: int
    unasked: int
    """The turns that were left when a bot had had too many faults."""
    games: list[GameCounts]
    self_disagreements: list[SelfDisagreement]
    faults: list[FaultGroup]
    examples: list[Example]
