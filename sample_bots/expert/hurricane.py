"""How the networks see Hurricane and Scopa."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from position import Position
from stakes import FAR

from upcard import Card, HurricaneMove, HurricaneState, Suit
from upcard.games.hurricane import VALUES

PACK = sorted(VALUES, key=lambda card: (card.suit, VALUES[card]))
LAY, WIN = 0, len(PACK)
LAY_VALUE, PLAY_VALUE, LEFT, NOTHING = (2 * len(PACK) + 12 * n for n in range(4))
"""Slots for a card's value, and for the total that is left on the table, up to 11."""
MOST_SLOTS = 10
"""Of a king that takes four aces and three twos."""
MOST_MOVES = 100
"""A crowded table has thousands of captures. The largest are kept."""
YES = [1]


class HurricanePosition(Position):
    name = "hurricane"
    pack = PACK
    slot_packs, slot_count = 2, NOTHING + 1
    usual_points = tuple(
        (first + extra, second + other_extra)
        for first, second in ((4, 0), (3, 1), (2, 1), (2, 2), (1, 2), (1, 3), (0, 4))
        for extra, other_extra in product((0, 1), repeat=2)
    )
    endgame_cards = 8
    state: HurricaneState

    def options(self) -> list[HurricaneMove]:
        moves = self.state.legal_moves()
        if len(moves) > MOST_MOVES:
            return sorted(moves, key=lambda move: -len(move.takes))[:MOST_MOVES]
        return moves

    def best_suit(self) -> Suit:
        return self.state.rules.scoring_suit

    def card_sets(self) -> Sequence[Sequence[Card]]:
        state, seat = self.state, self.state.to_move
        theirs = self.last[1 - seat]
        return (
            state.hands[seat],
            state.table,
            state.hidden(seat),
            state.won[seat],
            [theirs.card] if theirs else [],
            theirs.takes if theirs else [],
        )

    thresholds = (
        *[range(3, 22, 2)] * 2,
        *[[1, 2, 3]] * 2,
        *[range(2, FAR + 1)] * 2,
        range(6, 31, 6),
        range(2, 7),
        range(1, 22),
        range(2, 7),
        *[YES] * 4,
    )

    def counts(self) -> Sequence[int]:
        state, seat, other = self.state, self.state.to_move, 1 - self.state.to_move
        return (
            len(state.won[seat]),
            len(state.won[other]),
            state.hurricanes[seat],
            state.hurricanes[other],
            self.stakes.needs[seat],
            self.stakes.needs[other],
            len(state.stock),
            len(state.hands[seat]),
            self.table_total(),
            len(state.table),
            len(state.hands[seat]) > len(state.hands[other]),
            state.last_capturer == seat,
            state.rules.must_capture,
            self.stakes.deciders,
        )

    def slots(self) -> list[bytes]:
        total = min(self.table_total(), 21)
        return [_slots(move, total) for move in self.moves]

    def table_total(self) -> int:
        return sum(map(VALUES.__getitem__, self.state.table))


@lru_cache(50_000)
def _slots(move: HurricaneMove, table_total: int) -> bytes:
    value = VALUES[move.card]
    if move.takes:
        slots = [WIN + PACK.index(card) for card in (move.card, *move.takes)]
        slots += [PLAY_VALUE + value, LEFT + min(table_total - value, 11)]
    else:
        slots = [LAY + PACK.index(move.card), LAY_VALUE + value]
        slots += [LEFT + min(table_total + value, 11)]
    return bytes(slots).ljust(MOST_SLOTS, bytes([NOTHING]))
