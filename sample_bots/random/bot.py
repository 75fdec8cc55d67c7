"""Plays any legal move: the smallest bot there is."""

import upcard


def choose(turn: upcard.Turn) -> upcard.Move:
    move: upcard.Move = turn.rng.choice(turn.legal_moves)
    return move


if __name__ == "__main__":
    upcard.run(choose)
