"""Finds where two plays of the same cards part."""

from __future__ import annotations

from typing import NamedTuple

from upcard_server.records import DealRecord


class Difference(NamedTuple):
    """The first move that differs. Up to it the position is the same, and so is the seat."""

    move: int
    """Its number in the deal, from 1."""
    seat: int
    choices: tuple[str, str]
    """What was played in each of the two deals."""


def same_cards(one: DealRecord, other: DealRecord) -> bool:
    """With another dealer, the same deck gives the seats other hands."""
    return (one.deck, one.dealer) == (other.deck, other.dealer)


def first_difference(one: DealRecord, other: DealRecord) -> Difference | None:
    """None if they have other cards, or were played alike for as long as both went on."""
    moves = zip(one.seats, one.moves, other.moves, strict=False) if same_cards(one, other) else ()
    for number, (seat, first, second) in enumerate(moves, 1):
        if first != second:
            return Difference(number, seat, (first, second))
    return None
