"""Exports a league, and checks one, from a database or from an export."""
