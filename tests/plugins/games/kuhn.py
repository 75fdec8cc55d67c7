import upcard


class KuhnState(upcard.State):
    def __init__(self, deck, dealer):
        self.deck, self.moves = deck, []
        self.to_move, self.outcome = 1 - dealer, None

    def legal_moves(self):
        return ["fold", "call"] if "bet" in self.moves else ["check", "bet"]

    def apply(self, move):
        self.moves.append(move)
        self.to_move = 1 - self.to_move
        if move == "fold":
            self.pay(self.to_move, 1)
        elif move == "call" or self.moves == ["check", "check"]:
            self.pay(
                max((0, 1), key=lambda seat: "JQK".index(self.deck[seat])), 1 + (move == "call")
            )

    def pay(self, winner, chips):
        self.outcome = upcard.Outcome((-chips, chips) if winner else (chips, -chips))

    def view(self, seat):
        return {"card": self.deck[seat], "moves": self.moves}

    def as_seen(self, move, seat):
        return move

    def hidden(self, seat):
        return [self.deck[1 - seat], self.deck[2]]


class Kuhn(upcard.Game):
    """Each player antes a chip and gets one of three cards. The higher card wins a showdown."""

    cards = ("J", "Q", "K")
    deals = 10

    def deal(self, deck, dealer):
        return KuhnState(deck, dealer)
