"""Games of different shapes that keep their secrets. The faulty ones are variations of these."""

from itertools import combinations

import upcard


class TricksState(upcard.State):
    """Three cards each, a stock to draw from, and a duty to follow suit."""

    def __init__(self, deck, dealer):
        self.hands, self.stock = [list(deck[:3]), list(deck[3:6])], list(deck[6:])
        self.played, self.taken = [], [0, 0]
        self.to_move, self.outcome = 1 - dealer, None

    def legal_moves(self):
        hand, following = self.hands[self.to_move], len(self.played) % 2
        return [card for card in hand if following and card[1] == self.played[-1][1]] or hand[:]

    def apply(self, move):
        self.hands[self.to_move].remove(move)
        self.played.append(move)
        if len(self.played) % 2 or move < self.played[-2]:
            self.to_move = 1 - self.to_move
        if len(self.played) % 2 == 0:
            self.taken[self.to_move] += 1
            for hand in self.hands if self.stock else ():
                hand.append(self.stock.pop())
            if not self.hands[0]:
                self.outcome = upcard.Outcome(tuple(self.taken))

    def view(self, seat):
        return {"hand": self.hands[seat], "played": self.played, "taken": self.taken}

    def as_seen(self, move, seat):
        return move

    def hidden(self, seat):
        return self.hands[1 - seat] + self.stock


class Tricks(upcard.Game):
    cards = tuple(rank + suit for rank in "2345" for suit in "CHS")
    state = TricksState

    def deal(self, deck, dealer):
        return self.state(deck, dealer)


class DoublePack(Tricks):
    cards = tuple(rank + suit for rank in "234" for suit in "CH") * 2


class OwnShuffle(Tricks):
    """Its cards are drawn by `chance`, and it breaks if one is there twice."""

    def chance(self, rng):
        return rng.sample(Tricks.cards, 10)

    def deal(self, deck, dealer):
        state = OwnShuffleState(deck, dealer)
        state.different = len(set(deck))
        return state


class OwnShuffleState(TricksState):
    def view(self, seat):
        return super().view(seat) | {"different": self.different}


class BidsState(upcard.State):
    """Sealed bids for prizes, in which a move and a word of the deck read alike."""

    def __init__(self, deck, dealer):
        self.prizes, self.bids = list(deck), [[], []]
        self.to_move, self.outcome = 1 - dealer, None

    @property
    def round(self):
        return min(map(len, self.bids))

    def legal_moves(self):
        return [bid for bid in "12345" if bid not in self.bids[self.to_move]]

    def apply(self, move):
        self.bids[self.to_move].append(move)
        self.to_move = 1 - self.to_move
        if self.round == 4:
            rounds = list(zip(self.prizes, *self.bids, strict=False))
            lead = sum(int(prize) * ((a > b) - (a < b)) for prize, a, b in rounds)
            self.outcome = upcard.Outcome((lead, -lead))

    def view(self, seat):
        opened = self.bids[1 - seat][: self.round]
        return {"prizes": self.prizes[: self.round + 1], "own": self.bids[seat], "opened": opened}

    def as_seen(self, move, seat):
        return move if seat == self.to_move else "bid"

    def hidden(self, seat):
        return self.prizes[self.round + 1 :] + self.bids[1 - seat][self.round :]


class Bids(Tricks):
    cards, state = tuple("12345"), BidsState


class DiceState(upcard.State):
    """Three dice each, and open calls that read like dice. All is shown at the end."""

    def __init__(self, deck, dealer):
        self.dice, self.call = [[*map(int, deck[:3])], [*map(int, deck[3:])]], 0
        self.to_move, self.outcome = 1 - dealer, None

    def legal_moves(self):
        return [*range(self.call + 1, 5), *["liar"] * bool(self.call)]

    def apply(self, move):
        self.to_move = 1 - self.to_move
        if move != "liar":
            self.call = move
        else:
            winner = self.to_move ^ ((self.dice[0] + self.dice[1]).count(self.call) < 2)
            self.outcome = upcard.Outcome((1 - winner, winner))

    def view(self, seat):
        return {"dice": self.dice if self.outcome else self.dice[seat], "call": self.call}

    def as_seen(self, move, seat):
        return move

    def hidden(self, seat):
        return [] if self.outcome else self.dice[1 - seat]


class Dice(Tricks):
    state = DiceState

    def chance(self, rng):
        return [str(rng.randint(1, 4)) for _ in range(6)]


class DiscardsState(upcard.State):
    """Twice, each lays one or two cards face down and draws as many. The number is open."""

    def __init__(self, deck, dealer):
        self.hands, self.stock = [list(deck[:3]), list(deck[3:6])], list(deck[6:])
        self.made = [[], []]
        self.to_move, self.outcome = 1 - dealer, None

    def legal_moves(self):
        hand = self.hands[self.to_move]
        return ["discard " + " ".join(cards) for n in (1, 2) for cards in combinations(hand, n)]

    def apply(self, move):
        hand = self.hands[self.to_move]
        for card in move.split()[1:]:
            hand[hand.index(card)] = self.stock.pop()
        self.made[self.to_move].append(move)
        self.to_move = 1 - self.to_move
        if len(self.made[self.to_move]) == 2:
            self.outcome = upcard.Outcome(tuple(int(max(hand)[0]) for hand in self.hands))

    def view(self, seat):
        return {"hand": self.hands[seat], "stock": len(self.stock)}

    def as_seen(self, move, seat):
        return move if seat == self.to_move else f"discard {move.count(' ')}"

    def hidden(self, seat):
        laid = [card for move in self.made[1 - seat] for card in move.split()[1:]]
        return self.hands[1 - seat] + self.stock + laid + self.made[1 - seat]


class Discards(Tricks):
    cards, state = tuple(rank + suit for rank in "23456" for suit in "CHS"), DiscardsState


class PileState(upcard.State):
    """No luck and no secrets: take one or two from a pile."""

    def __init__(self, deck, dealer):
        self.pile, self.to_move, self.outcome = 7, 1 - dealer, None

    def legal_moves(self):
        return ["take 1", "take 2"]

    def apply(self, move):
        self.pile -= int(move[5:]) if move.startswith("take") else 0
        self.to_move = 1 - self.to_move
        if self.pile <= 0:
            self.outcome = upcard.Outcome((self.to_move, 1 - self.to_move))

    def view(self, seat):
        return self.pile

    def as_seen(self, move, seat):
        return move

    def hidden(self, seat):
        return []


class Pile(Tricks):
    cards, state = (), PileState


class HuntState(upcard.State):
    """One seat hides, unnoticed. The other guesses, and is told "higher" or "lower"."""

    def __init__(self, deck, dealer):
        self.hider, self.place, self.answers = dealer, None, []
        self.to_move, self.outcome = dealer, None

    def legal_moves(self):
        return [f"{'guess' if self.place else 'hide'} {place}" for place in range(1, 7)]

    def apply(self, move):
        if self.place is None:
            self.place, self.to_move = move, 1 - self.hider
            return
        self.answers.append("higher" if self.place[-1] > move[-1] else "lower")
        if len(self.answers) == 2:
            self.outcome = upcard.Outcome((int(move[-1] == self.place[-1]), 0))

    def view(self, seat):
        return self.answers

    def as_seen(self, move, seat):
        return move if self.place or seat == self.hider else None

    def hidden(self, seat):
        return [self.place] if self.place and seat != self.hider else []


class Hunt(Tricks):
    cards, state = (), HuntState
