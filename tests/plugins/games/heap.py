import upcard


class HeapState(upcard.State):
    def __init__(self, deck, dealer):
        self.hands, self.heap = [sorted(deck[:24]), sorted(deck[24:48])], []
        self.to_move, self.outcome = 1 - dealer, None

    def legal_moves(self):
        hand = self.hands[self.to_move]
        return [*hand, f"{hand[0]} face down", "pass"]

    def apply(self, move):
        if move != "pass":
            self.hands[self.to_move].remove(move[:2])
        self.heap.append(move)
        self.to_move = 1 - self.to_move
        if len(self.heap) == 6:
            self.outcome = upcard.Outcome((1, 0))

    def view(self, seat):
        heap = [move for move in self.heap if len(move) == 2]
        return {"hand": self.hands[seat], "other": len(self.hands[1 - seat]), "heap": heap}

    def as_seen(self, move, seat):
        return "face down" if move.endswith("down") and seat != self.to_move else move


class Heap(upcard.Game):
    """Two packs, large hands, and no stock or trump."""

    cards = tuple(rank + suit for rank in "A23456789TJQK" for suit in "CDHS") * 2

    def deal(self, deck, dealer):
        return HeapState(deck, dealer)

    def card_table(self, view):
        return upcard.CardTable(view["hand"], view["other"], middle=view["heap"])
