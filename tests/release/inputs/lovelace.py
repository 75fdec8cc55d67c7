"""An entrant's bot that is slow enough to be caught in mid-stage."""

import time

import upcard

print("private to Lovelace")


def choose(turn):
    time.sleep(0.02)
    return turn.rng.choice(turn.legal_moves)


upcard.run(choose)
