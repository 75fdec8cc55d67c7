"""How the networks see 66, Schnapsen and Santase."""

from collections.abc import Sequence
from functools import cache

from position import Position
from stakes import FAR

from upcard import Card, Rank, SixtySixMove, SixtySixState, Suit
from upcard.games.sixty_six import POINTS, beats

PACK = sorted(POINTS, key=lambda card: (card.suit, POINTS[card]))
PARTNER = {
    card: Card.of(Rank.KING if card.rank is Rank.QUEEN else Rank.QUEEN, card.suit)
    for card in PACK
    if card.rank in (Rank.KING, Rank.QUEEN)
}
HIGHER = {
    card: {other for other in PACK if other.suit is card.suit and POINTS[other] > POINTS[card]}
    for card in PACK
}

PLAY, MARRY, RANK = 0, len(PACK), 2 * len(PACK)
"""The first slots for a card, for its marriage, and for its rank in a plain suit or in trumps."""
CLOSE, MARRIAGE, SPLITS, WINS, MAY_LOSE, NOTHING = range(RANK + 12, RANK + 18)
YES = [1]


class SixtySixPosition(Position):
    name = "sixty_six"
    pack = PACK
    slot_packs, slot_count = 2, NOTHING + 1
    usual_points = ((1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (0, 3))
    endgame_cards = 12
    state: SixtySixState

    def options(self) -> list[SixtySixMove]:
        moves = self.state.legal_moves()
        for move in moves:
            if move.stop or move.exchange:
                return [move]
        return moves

    def best_suit(self) -> Suit:
        return self.state.trump

    def card_sets(self) -> Sequence[Sequence[Card]]:
        state, seat = self.state, self.state.to_move
        hand, mine, theirs = state.hands[seat], self.last[seat], self.last[1 - seat]
        return (
            hand,
            state.hidden(seat),
            state.shown[1 - seat],
            state.shown[seat],
            self.winners(),
            [card for card in hand if card in PARTNER and PARTNER[card] in hand],
            [state.lead] if state.lead else [],
            state.stock[:1],
            [mine.card] if mine and mine.card else [],
            [theirs.card] if theirs and theirs.card else [],
        )

    thresholds = (
        *[[1, *range(3, 56, 3), *range(56, 67)]] * 2,
        *[[20, 40]] * 2,
        *[YES] * 2,
        *[range(2, FAR + 1)] * 2,
        range(2, 13, 2),
        range(2, 7),
        *[YES] * 3,
        [1, 33],
        *[YES] * 2,
        *[[2, 3]] * 2,
    )

    def counts(self) -> Sequence[int]:
        state, seat, other = self.state, self.state.to_move, 1 - self.state.to_move
        closing, rules = state.closing, state.rules
        return (
            state.points[seat],
            state.points[other],
            state.pending[seat],
            state.pending[other],
            len(state.won[seat]),
            len(state.won[other]),
            self.stakes.needs[seat],
            self.stakes.needs[other],
            len(state.stock),
            len(state.hands[seat]),
            state.lead is None,
            closing is not None and closing.seat == seat,
            closing is not None and closing.seat == other,
            closing.defender_points if closing else 0,
            rules.must_beat,
            rules.deck_size == 20,
            rules.marriage,
            rules.closed_scoring,
        )

    def slots(self) -> list[bytes]:
        hand, trump, winners = (
            self.state.hands[self.state.to_move],
            self.state.trump,
            self.winners(),
        )
        return [
            _slots(move, trump, move.card in winners, PARTNER.get(move.card) in hand)
            for move in self.moves
        ]

    def winners(self) -> list[Card]:
        """The cards in the hand that beat the lead, or with no lead, the highest of their suits."""
        state, seat = self.state, self.state.to_move
        if lead := state.lead:
            return [card for card in state.hands[seat] if beats(card, lead, state.trump)]
        out = state.hidden(seat) + list(state.shown[1 - seat])
        return [card for card in state.hands[seat] if HIGHER[card].isdisjoint(out)]


@cache
def _slots(move: SixtySixMove, trump: Suit, wins: bool, has_partner: bool) -> bytes:
    if move.card is None:
        return bytes([CLOSE, NOTHING, NOTHING, NOTHING])
    place = PACK.index(move.card)
    rank = RANK + place % 6 + 6 * (move.card.suit is trump)
    if move.marriage:
        return bytes([MARRY + place, rank, WINS if wins else MAY_LOSE, MARRIAGE])
    return bytes(
        [PLAY + place, rank, WINS if wins else MAY_LOSE, SPLITS if has_partner else NOTHING]
    )
