"""How a match ended, in words. Pairs are by seat."""

from __future__ import annotations

from collections.abc import Sequence

from upcard.games.base import Points


def verdict(names: Sequence[str], winner: int | None, *, forfeited: bool = False) -> str:
    """Such as "Ada wins", to open a sentence."""
    if winner is None:
        return "The match is drawn"
    return f"{names[winner]} wins{' by forfeit' if forfeited else ''}"


def result_sentence(
    names: Sequence[str],
    winner: int | None,
    score: Points,
    *,
    forfeited: bool = False,
    you: int | None = None,
) -> str:
    """Such as "Ada wins, 7 to 3." `you` is the seat of a reader who played in the match."""
    opening = verdict(names, winner, forfeited=forfeited)
    if forfeited:
        return f"{opening}."
    if you is not None:
        opening = {you: "You win", None: "A draw"}.get(winner, opening)
    first = winner or 0
    return f"{opening}, {score[first]} to {score[1 - first]}."
