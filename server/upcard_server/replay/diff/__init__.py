"""`upcard diff`: puts stored turns to two bots, and finds where they disagree."""
