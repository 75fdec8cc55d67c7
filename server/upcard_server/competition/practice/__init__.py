"""Unrated matches between a house bot and a bot on an entrant's own machine."""
