"""What to play, running it, and recording it."""
