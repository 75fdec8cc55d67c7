"""The `cards` blocks of the docs, which the site draws.

A line is a label and cards, as in `Table: 2D*=2 4S`. A star marks a card. A number goes below.
"""

from __future__ import annotations

from typing import NamedTuple

from upcard.games.cards import Card


class ExampleCard(NamedTuple):
    """One card of an example."""

    card: Card
    marked: bool
    number: int | None


def read_example(block: str) -> dict[str, list[ExampleCard]]:
    """The block's cards, by label."""
    rows = (line.split(": ") for line in block.splitlines())
    return {label: [*map(_card, words.split())] for label, words in rows}


def _card(word: str) -> ExampleCard:
    name, _, number = word.partition("=")
    return ExampleCard(Card(name[:2]), name.endswith("*"), int(number) if number else None)
