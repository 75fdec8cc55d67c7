"""Elo ratings from results: pure numerics, with no I/O."""
