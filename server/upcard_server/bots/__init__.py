"""Bots as files and as processes."""
