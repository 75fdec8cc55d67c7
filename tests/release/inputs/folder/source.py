import upcard

upcard.run(lambda turn: turn.rng.choice(turn.legal_moves))
