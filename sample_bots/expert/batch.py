"""Many positions as arrays, so that one product of matrices serves them all."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from network import Floats, Integers
from position import Position


class Batch:
    """A row for each position, and their moves in one list.

    Three suits are alike. So each row has its suits in an order of its own, the best suit first and
    the others by what the hand holds, and what is learned for one order holds for all.
    """

    def __init__(self, positions: Sequence[Position]) -> None:
        kind, rows = type(positions[0]), np.arange(len(positions))
        cards = _card_sets(positions)
        ranks = cards.shape[-1]
        strength = (cards[:, 0] * 2**ranks + cards[:, 1]) @ 2.0 ** np.arange(ranks)
        strength[rows, [position.best_suit() - 1 for position in positions]] = np.inf
        order = np.argsort(-strength, kind="stable")
        cards = cards[rows[:, None], :, order].transpose(0, 2, 1, 3)
        known, secret = cards[:, :-1], cards[:, -1]

        self.view: Floats = _join(known, known.sum(axis=2), _counts(positions))
        """What the seat to move knows."""
        self.opponent_hand: Floats = _join(secret)
        self.both_hands: Floats = _join(self.view, secret, secret.sum(axis=1))
        self.shift: Integers = (np.argsort(order) - np.arange(4)) * ranks
        """By row and suit, how far a card has moved from its place in the pack."""

        sizes = [len(position.moves) for position in positions]
        self.row_of: Integers = np.repeat(rows, sizes)
        """For each move, its position."""
        self.first_move: Integers = np.cumsum(sizes) - sizes
        packed = b"".join([slots for position in positions for slots in position.slots()])
        slots = np.frombuffer(packed, np.uint8).reshape(len(self.row_of), -1)
        shifts = self.shift[self.row_of[:, None], slots // ranks % 4]
        self.slots: Integers = slots + shifts * (slots < kind.slot_packs * len(kind.pack))

    def log_policy(self, outputs: Floats) -> Floats:
        """From the policy network's outputs, the logarithm of each move's probability."""
        scores = outputs[self.row_of[:, None], self.slots].sum(axis=1)
        scores -= np.maximum.reduceat(scores, self.first_move)[self.row_of]
        return np.asarray(scores - np.log(self.by_row(np.exp(scores)))[self.row_of])

    def by_row(self, values: Floats) -> Floats:
        """The sum of the values of each position's moves."""
        return np.add.reduceat(values, self.first_move)

    def best(self, values: Floats) -> Integers:
        """For each position, the number among its own moves of the first with the highest value."""
        highest = np.flatnonzero(
            values == np.maximum.reduceat(values, self.first_move)[self.row_of]
        )
        return np.asarray(highest[np.searchsorted(highest, self.first_move)] - self.first_move)


def _card_sets(positions: Sequence[Position]) -> Floats:
    """Ones and zeros by position, set, suit and rank. The last set is the opponent's hand."""
    sets = [
        bytes(cards)
        for position in positions
        for cards in (*position.card_sets(), position.opponent_hand)
    ]
    # No card has the number 0, so counting the zeros before a card tells which set it is in.
    numbers = np.frombuffer(b"\0".join(sets), np.uint8)
    marks = np.zeros((len(sets), 53), np.float32)
    marks[np.cumsum(numbers == 0), numbers] = 1
    pack = positions[0].pack
    return marks.take(pack, axis=1).reshape(len(positions), -1, 4, len(pack) // 4)


def _counts(positions: Sequence[Position]) -> Floats:
    """For each count and each of its thresholds, whether it reaches that."""
    packed = b"".join([bytes(position.counts()) for position in positions])
    counts = np.frombuffer(packed, np.uint8).reshape(len(positions), -1)
    columns, thresholds = _thresholds(type(positions[0]))
    return np.asarray(counts[:, columns] >= thresholds, np.float32)


@cache
def _thresholds(kind: type[Position]) -> tuple[Integers, Integers]:
    sizes = [len(values) for values in kind.thresholds]
    return np.repeat(np.arange(len(sizes)), sizes), np.concatenate(kind.thresholds)


def _join(*parts: Floats) -> Floats:
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)
