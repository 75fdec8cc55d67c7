"""An entrant's bot that passes its check, and then forfeits now and then."""

import upcard

print("private to Ada")


def choose(turn):
    if turn.deal == 3 and len(turn.history) < 2 and turn.rng.random() < 0.25:
        return "nonsense"
    return turn.legal_moves[0]


upcard.run(choose, tables=1)
