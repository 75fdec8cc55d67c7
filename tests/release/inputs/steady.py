"""Plays by its view, the history and its seed. With HELD set, it hangs after some moves."""

import itertools
import os
import time
from pathlib import Path

import upcard

moves = itertools.count()


def choose(turn):
    if next(moves) == 100 and "HELD" in os.environ:
        Path(os.environ["HELD"]).touch()
        time.sleep(200)
    shift = len(turn.view.hand) + len(turn.history) + turn.score + turn.rng.randrange(3)
    return turn.legal_moves[shift % len(turn.legal_moves)]


upcard.run(choose, on_deal_end=repr, on_match_end=repr)
