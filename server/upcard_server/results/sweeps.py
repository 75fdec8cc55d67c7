"""A sweep is one bot's values at one game: which did best, and whether that is more than noise."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from upcard_server.bots.params.grid import varying, written
from upcard_server.ratings.best import best_of
from upcard_server.ratings.fit import Fit
from upcard_server.store.models import Entry, Rating

DEFAULT = "default"
"""What stands for the value of a key that an entry was not given."""
_NAMED = 4
_ALIKE_MATCHES = 20
"""In fewer, equal results may well be chance."""


@dataclass(frozen=True)
class Point:
    """One entry of a sweep."""

    rating: Rating
    values: Mapping[str, str]
    """Of the keys that vary."""

    @property
    def label(self) -> str:
        """Such as `depth=3,style=bold`."""
        return written(self.values, ",") or f"the {DEFAULT}"


@dataclass(frozen=True)
class Sweep:
    """Two or more entries of one bot, whose ratings can be compared."""

    game: str
    bot: str
    keys: list[str]
    """Those that vary."""
    points: list[Point]
    """In the order of entry."""
    best: Point
    second: Point
    lead: float
    margin: float
    """Half the width of the 95% interval of `best`'s lead over `second`."""
    close: list[Point]
    """Those that may be as strong as `best`."""
    idle: list[str]
    """The keys whose values all had exactly the same results."""

    @property
    def is_clear(self) -> bool:
        """Whether `best` leads all others by more than noise."""
        return not self.close and not self.is_early

    @property
    def is_early(self) -> bool:
        """Whether the intervals are too rough to say so."""
        return self.best.rating.provisional or self.second.rating.provisional

    def verdict(self) -> str:
        """What was found. It has no capital, since it may open with a key."""
        if self.idle == self.keys:
            return "no value made any difference."
        if round(self.lead) == 0:
            return f"{self.best.label} and {self.second.label} did equally well."
        judgement = "that may be noise" if self.close else "it is too early to tell"
        judgement = "by more than noise" if self.is_clear else f"but {judgement}"
        return f"{self.best.label} did best, {judgement}."

    def reasons(self) -> Iterator[str]:
        """The sentences behind the verdict."""
        for key in self.idle:
            yield (
                f"Every value of {key} had exactly the same results. "
                f"Check that {self.bot} uses it in this game."
            )
        if self.idle == self.keys:
            return
        low, high = self.lead - self.margin, self.lead + self.margin
        interval = f"(95% interval {low:+.0f} to {high:+.0f})"
        if round(self.lead) == 0:
            yield f"They differ by 0 Elo {interval}."
        else:
            yield f"It leads {self.second.label} by {self.lead:.0f} Elo {interval}."
        if others := [point.label for point in self.close[1:]]:
            more = f"; and {len(others) - _NAMED} more" if len(others) > _NAMED else ""
            yield f"Also within noise: {'; '.join(others[:_NAMED])}{more}."
        if not self.is_clear:
            yield "Four times the matches would halve the intervals."


def families(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """The entries of each bot that was given values."""
    found: dict[str, list[Entry]] = {entry.family: [] for entry in entries if entry.params}
    for entry in entries:
        if entry.family in found and not entry.excluded:
            found[entry.family].append(entry)
    return found


def shared_values(entries: Sequence[Entry]) -> dict[str, str]:
    """By bot, in words, the values that all its entries have, and so no name shows."""
    shared = {}
    for bot, own in families(entries).items():
        differing = varying([entry.params for entry in own])
        if values := {k: v for e in own for k, v in e.params.items() if k not in differing}:
            shared[bot] = written(values)
    return shared


def sweeps_of(
    entries: Sequence[Entry], ratings: Sequence[Rating], fitted: Fit, players: Sequence[int]
) -> Iterator[Sweep]:
    """Those of one game's `ratings`. `players` has the position of each player of the fit."""
    started = {rating.bot: rating for rating in ratings if rating.started}
    for bot, own in families(entries).items():
        own = [entry for entry in own if entry.position in started]
        own = [e for e in own if started[e.position].group == started[own[0].position].group]
        if len(own) < 2:
            continue
        keys = varying([entry.params for entry in own])
        points = {
            players.index(e.position): Point(
                started[e.position], {key: e.params[key] for key in keys if key in e.params}
            )
            for e in own
        }
        best = best_of(fitted, [*points])
        yield Sweep(
            game=ratings[0].game,
            bot=bot,
            keys=keys,
            points=[*points.values()],
            best=points[best.player],
            second=points[best.second],
            lead=best.lead,
            margin=best.margin,
            close=[points[player] for player in best.close],
            idle=[key for key in keys if _is_idle(key, [*points.values()])],
        )


def _is_idle(key: str, points: Sequence[Point]) -> bool:
    pairs = [
        (a.rating, b.rating)
        for a, b in combinations(points, 2)
        if varying([a.values, b.values]) == [key]
    ]
    return bool(pairs) and all(_did_alike(a, b) for a, b in pairs)


def _did_alike(a: Rating, b: Rating) -> bool:
    """As two copies of a bot do on mirrored decks. Two that won or lost all show nothing."""
    ours, theirs = ({row[0]: row[1:] for row in rating.against} for rating in (a, b))
    wins, draws, losses = (sum(column) for column in zip(*ours.values(), strict=True))
    if wins + draws + losses < _ALIKE_MATCHES or not (draws or (wins and losses)):
        return False
    return ours.pop(b.bot, None) == theirs.pop(a.bot, None) and ours == theirs
