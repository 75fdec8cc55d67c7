import upcard


class SealedState(upcard.State):
    def __init__(self, deck, dealer):
        self.prize, self.bid = int(deck[0]), None
        self.to_move, self.outcome = 1 - dealer, None

    def legal_moves(self):
        return [f"bid {number}" for number in range(1, 7)]

    def apply(self, move):
        if self.bid is None:
            self.bid, self.to_move = move, 1 - self.to_move
            return
        bids = {self.to_move: int(move[4:]), 1 - self.to_move: int(self.bid[4:])}
        gains = [self.prize * (bids[seat] > bids[1 - seat]) - bids[seat] for seat in (0, 1)]
        self.outcome = upcard.Outcome(tuple(gains))

    def view(self, seat):
        knows = self.outcome or seat != self.to_move
        return {"prize": self.prize, "first_bid": self.bid if knows else None}

    def as_seen(self, move, seat):
        return move if seat == self.to_move or self.bid else "bid"

    def hidden(self, seat):
        return [self.bid] if self.bid and not self.outcome and seat == self.to_move else []


class Sealed(upcard.Game):
    """Both players bid in secret for a prize, and both pay."""

    deals = 4

    def chance(self, rng):
        return [str(rng.randint(2, 9))]

    def deal(self, deck, dealer):
        return SealedState(deck, dealer)
