"""Who wins a deal of 66, and what it is worth."""

from __future__ import annotations

from typing import NamedTuple

from upcard.games.base import Outcome
from upcard.games.sixty_six.values import (
    GOAL,
    ClosedScoring,
    RunOutRule,
    SixtySixClosing,
    SixtySixRules,
)


class Tally(NamedTuple):
    """All that scoring depends on. The lists are by seat."""

    rules: SixtySixRules
    points: list[int]
    tricks: list[int]
    closing: SixtySixClosing | None


def after_stop(tally: Tally, seat: int) -> Outcome:
    """The seat has stopped."""
    return _won(tally, seat, f"stopped with {tally.points[seat]} points")


def after_last_trick(tally: Tally, last: int) -> Outcome:
    """The cards have run out, and `last` took the last trick."""
    points, rule = tally.points, tally.rules.run_out
    if tally.closing:
        closer = tally.closing.seat
        if points[closer] >= GOAL:
            return _won(tally, closer, f"closed and reached {points[closer]} points")
        return _won(tally, 1 - closer, f"held the closer to {points[closer]} points")
    if rule is RunOutRule.LAST_TRICK:
        return _scores(last, 1, "took the last trick", "nobody stopped")
    if rule is RunOutRule.HIGHER_TOTAL:
        points = [total + (10 if seat == last else 0) for seat, total in enumerate(points)]
        if points[0] == points[1]:
            return Outcome((0, 0), ((None, f"drawn at {points[0]} points each"),))
        seat = points.index(max(points))
        how = f"had {points[seat]} points to {points[1 - seat]}, counting 10 for the last trick"
        return _won(tally._replace(points=points), seat, how)
    for seat in (last, 1 - last):
        if points[seat] >= GOAL:
            return _won(tally, seat, f"had {points[seat]} points when the cards ran out")
    return Outcome((0, 0), ((None, "drawn: the cards ran out and nobody had 66"),))


def _won(tally: Tally, seat: int, how: str) -> Outcome:
    rules, closing = tally.rules, tally.closing
    points, tricks, when = tally.points[1 - seat], tally.tricks[1 - seat], ""
    if closing:
        if rules.closed_scoring is ClosedScoring.ALWAYS_3:
            return _scores(seat, 3, how, "the stock was closed")
        at_closing = rules.closed_scoring is ClosedScoring.AT_CLOSING
        if seat != closing.seat:
            worth = 2 if at_closing and closing.defender_tricks else 3
            return _scores(seat, worth, how, "the closer failed")
        if at_closing:
            points, tricks, when = closing.defender_points, closing.defender_tricks, " at closing"
    if rules.shutout_by_tricks and not tricks:
        return _scores(seat, 3, how, f"the opponent had no trick{when}")
    if not rules.shutout_by_tricks and not points:
        return _scores(seat, 3, how, f"the opponent had no points{when}")
    if points < 33:
        return _scores(seat, 2, how, f"the opponent had {points}{when}, fewer than 33")
    return _scores(seat, 1, how, f"the opponent had {points}{when}, 33 or more")


def _scores(seat: int, worth: int, how: str, why: str) -> Outcome:
    points = (worth, 0) if seat == 0 else (0, worth)
    return Outcome(points, ((seat, f"{how}, and scores {worth}: {why}"),))
