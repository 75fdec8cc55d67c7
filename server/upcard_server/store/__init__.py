"""Leagues, matches and ratings in SQLite or PostgreSQL."""
