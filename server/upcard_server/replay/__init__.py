"""Tells a stored match, and gives one of its turns to a bot again."""
