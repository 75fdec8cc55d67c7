"""Prints, and forfeits some matches by an exception and some by an illegal move."""

import sys

import upcard

# A traceback would put this machine's paths in the log.
sys.tracebacklimit = 0
print("flaky says grüß dich")


def choose(turn):
    if turn.deal == 2 and len(turn.history) < 2:
        luck = turn.rng.random()
        if luck < 0.15:
            raise ValueError("out of ideas")
        if luck < 0.3:
            return "AS" if "AS" not in map(str, turn.view.hand) else "nonsense"
    return turn.legal_moves[0]


upcard.run(choose, tables=1)
