import upcard

print("private to Ada, from her draft")
upcard.run(lambda turn: turn.legal_moves[-1])
