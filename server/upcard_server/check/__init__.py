"""The conformance check: one bot, put through all that a league may ask of it."""
