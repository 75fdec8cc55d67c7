"""Unrated play: a person in a browser, or a bot that practises from another machine."""
