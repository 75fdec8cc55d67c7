"""Rules of thumb for 66, Schnapsen and Santase."""

from tactics import margin

from upcard import Card, Rank, SixtySixMove, SixtySixState, SixtySixView
from upcard.games.sixty_six import POINTS, beats

CLOSING_DOUBT = 0.5
"""Taken off a playout that starts by closing. Playouts flatter it: they compare closing now with
never closing, and the closer plays them knowing which suits the defender holds."""

PARTNER = {
    card: Card.of(Rank.KING if card.rank is Rank.QUEEN else Rank.QUEEN, card.suit)
    for card in POINTS
    if card.rank in (Rank.KING, Rank.QUEEN)
}


class SixtySixTactics:
    """Plays each world to the end of the deal."""

    endgame_cards = 12

    def __init__(self, view: SixtySixView) -> None:
        # More playouts play better. 66 gets fewer than Schnapsen to keep a default league short.
        self.playouts = 300 if view.rules.deck_size == 20 else 100
        self.keep = {
            card: 12 + 1.2 * points if card.suit is view.trump else points / 2
            for card, points in POINTS.items()
        }
        """What it is worth to hold each card back for later."""

    def ranked(self, state: SixtySixState) -> list[SixtySixMove]:
        moves = state.legal_moves()
        if len(moves) == 1:
            return moves
        rate = self.rate_reply if state.lead else self.rate_lead
        moves.sort(key=lambda move: rate(state, move), reverse=True)
        return moves[:1] if moves[0].stop or moves[0].exchange else moves

    def playout(self, state: SixtySixState, move: SixtySixMove) -> float:
        seat = state.to_move
        state.apply(move)
        while not state.outcome:
            state.apply(self.ranked(state)[0])
        # Card points tell a narrow win from a safe one, which steadies a small sample.
        ahead = state.points[seat] - state.points[1 - seat]
        return margin(state, seat) + ahead / 50 - CLOSING_DOUBT * move.close

    def rate_lead(self, state: SixtySixState, move: SixtySixMove) -> float:
        """Lead cheap cards while the stock is open, and sure winners after that."""
        card = move.card
        if move.stop:
            return 1000
        if card is None:
            return 500 if move.exchange else -15
        if move.marriage:
            return 100 + self.keep[card] - POINTS[card]
        if not state.stock_open and self.wins(state, card):
            return 50 + self.keep[card]
        return -POINTS[card] - self.cost(state, card)

    def rate_reply(self, state: SixtySixState, move: SixtySixMove) -> float:
        """Weigh the trick against the card that it costs, unless the trick decides the deal."""
        card, lead, seat = move.card, state.lead, state.to_move
        assert card and lead
        trick = POINTS[card] + POINTS[lead]
        winner = seat if beats(card, lead, state.trump) else 1 - seat
        if state.points[winner] + trick >= 66:
            trick += 100
        return (trick if winner == seat else -trick) - self.cost(state, card)

    def cost(self, state: SixtySixState, card: Card) -> float:
        breaks_marriage = card in PARTNER and PARTNER[card] in state.hands[state.to_move]
        return self.keep[card] + 15 * breaks_marriage

    @staticmethod
    def wins(state: SixtySixState, lead: Card) -> bool:
        """Whether the lead takes the trick from an opponent who must follow suit or trump."""
        theirs = state.hands[1 - state.to_move]
        suited = [POINTS[card] for card in theirs if card.suit is lead.suit]
        if suited:
            return max(suited) < POINTS[lead]
        return all(card.suit is not state.trump for card in theirs)
