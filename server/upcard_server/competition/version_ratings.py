"""Each of an entrant's versions with its ladder rating, and whether it beat the one before."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from upcard_server.competition.overview import OwnEntry
from upcard_server.results.standings import Standings

Verdict = Literal["better", "worse", "unclear", "incomparable"]


class Estimate(NamedTuple):
    """An Elo with its 95% interval."""

    elo: float
    low: float
    high: float


class Change(NamedTuple):
    """How a version's rating differs from an earlier one's."""

    since: int
    """The earlier version's number."""
    gain: Estimate
    verdict: Verdict


class RatedVersion(NamedTuple):
    """A version that has a rating in some game."""

    number: int
    frozen: bool
    """Whether it has left the ladder, and keeps the ratings that it then had."""
    ratings: Mapping[str, Estimate]
    changes: Mapping[str, Change]
    """By game, against the latest earlier version that has a rating in it."""
    overall: Change | None
    """Against the rated version before it, by the mean over the games that both have played."""


def rated_versions(entries: Sequence[OwnEntry], ladder: Standings) -> list[RatedVersion]:
    """Those of one entrant's ladder entries that have a rating, newest first."""
    anchored = {r.game: r.group for r in ladder.ratings if ladder.is_anchor(r)}
    versions: list[RatedVersion] = []
    for number, entry in sorted(entries, key=lambda own: own.number):
        if entry.excluded:
            ratings = {game: Estimate(*kept) for game, kept in (entry.last_ratings or {}).items()}
            steady = set(anchored)
        else:
            live = [r for r in ladder.ratings if r.bot == entry.position and r.started]
            ratings = {r.game: Estimate(r.elo, r.low, r.high) for r in live}
            steady = {r.game for r in live if anchored.get(r.game) == r.group}
        if not ratings:
            continue
        changes = {
            game: change
            for game in ratings
            if (earlier := next((v for v in versions if game in v.ratings), None))
            and (change := _change(earlier, {game: ratings[game]}, steady))
        }
        overall = _change(versions[0], ratings, steady) if versions else None
        versions.insert(0, RatedVersion(number, entry.excluded, ratings, changes, overall))
    return versions


def _change(old: RatedVersion, new: Mapping[str, Estimate], steady: set[str]) -> Change | None:
    """`steady` has the games whose scale an anchor holds still. Others drift with the field.

    The two errors are taken as independent. They share the anchor's luck, which cancels in the
    difference, so this errs towards "unclear".
    """
    pairs = {game: (old.ratings[game], now) for game, now in new.items() if game in old.ratings}
    if not pairs:
        return None
    gain = fmean(now.elo - then.elo for then, now in pairs.values())
    reaches = ((each.high - each.low) / 2 for pair in pairs.values() for each in pair)
    margin = math.hypot(*reaches) / len(pairs)
    verdict: Verdict = "unclear" if abs(gain) <= margin else "better" if gain > 0 else "worse"
    estimate = Estimate(gain, gain - margin, gain + margin)
    return Change(old.number, estimate, verdict if pairs.keys() <= steady else "incomparable")
