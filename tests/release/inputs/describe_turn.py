"""Prints, as JSON, what the SDK makes of a saved turn."""

import json
import sys

import upcard

FACTS = "game seat deal dealer score opponent_score decider move_time reserve"

turn = upcard.load_turn(sys.argv[1])
facts = {name: getattr(turn, name) for name in FACTS.split()}
facts["hand"] = [str(card) for card in turn.view.hand]
facts["history"] = [[seat, str(move)] for seat, move in turn.history]
facts["legal_moves"] = [str(move) for move in turn.legal_moves]
facts["played_out"] = []
state = turn.sample()
while not state.outcome:
    move = turn.rng.choice(state.legal_moves())
    state.play(move)
    facts["played_out"].append(str(move))
facts["points"] = list(state.outcome.points)
print(json.dumps(facts))
