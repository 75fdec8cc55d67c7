"""Finds the captures that a table allows.

A card captures any set of table cards whose values add up to its own:

    [HurricaneMove(card, takes) for card in hand
     for size in range(1, len(table) + 1) for takes in combinations(table, size)
     if sum(VALUES[taken] for taken in takes) == VALUES[card]]

This module finds the same moves without trying every set. The pack has only some 4,000 sets of
cards that add up to 10 or less. They are listed once, and a table's captures are picked out of that
list by bit masks.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from upcard.games.cards import Card
from upcard.games.hurricane.values import VALUES, HurricaneMove

_HIGHEST = max(VALUES.values())
_PACK = list(VALUES)
_BIT = {card: 1 << position for position, card in enumerate(_PACK)}


def sums(cards: Iterable[Card]) -> list[list[tuple[Card, ...]]]:
    """For each total that a card can have, every set of these sorted cards that adds up to it."""
    found: list[list[tuple[Card, ...]]] = [[] for _ in range(_HIGHEST + 1)]
    found[0].append(())
    for card in cards:
        value = VALUES[card]
        # Downward, so that a set which has just gained this card does not gain it again.
        for total in range(_HIGHEST - value, -1, -1):
            found[total + value] += [(*others, card) for others in found[total]]
    return found


class _Index:
    """A number stands for a selection of sets: bit n for `sets[n]`."""

    def __init__(self) -> None:
        self.sets: list[tuple[Card, ...]] = []
        self.adding_up_to: dict[Card, int] = {}
        for total, sets in enumerate(sums(_PACK)):
            selection = (1 << len(sets)) - 1 << len(self.sets)
            self.adding_up_to |= {card: selection for card in _PACK if VALUES[card] == total}
            self.sets += reversed(sets)
        using = dict.fromkeys(_PACK, 0)
        for n, cards in enumerate(self.sets):
            for card in cards:
                using[card] |= 1 << n
        self.possible: list[list[int]] = []
        """For each eight cards of the pack, and each choice of them that may be on the table, the
        sets that need none of the others."""
        for start in range(0, len(_PACK), 8):
            choices = [(1 << len(self.sets)) - 1]
            for card in _PACK[start : start + 8]:
                choices = [selection & ~using[card] for selection in choices] + choices
            self.possible.append(choices)
        self.moves: dict[Card, list[HurricaneMove | None]]
        self.moves = {card: [None] * self.adding_up_to[card].bit_length() for card in _PACK}
        """The card's capture of each set, made when it is first needed."""


_index = cache(_Index)


def captures(hand: Sequence[Card], table: Sequence[Card]) -> list[HurricaneMove]:
    """Every way for a card of the hand to take table cards whose values add up to its own."""
    index, bits = _index(), 0
    for card in table:
        bits += _BIT[card]
    a, b, c, d, e = bits.to_bytes(5, "little")
    by_a, by_b, by_c, by_d, by_e = index.possible
    on_table = by_a[a] & by_b[b] & by_c[c] & by_d[d] & by_e[e]
    found = []
    for card in hand:
        selection = on_table & index.adding_up_to[card]
        while selection:
            n = selection.bit_length() - 1
            selection ^= 1 << n
            if (move := index.moves[card][n]) is None:
                move = index.moves[card][n] = HurricaneMove(card, index.sets[n])
            found.append(move)
    return found
