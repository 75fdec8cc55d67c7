"""One deal as it was played in both matches of a mirrored pair."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from upcard_server.errors import InputError
from upcard_server.league.first_difference import Difference, first_difference, same_cards
from upcard_server.records import DealRecord, Forfeit, Notes
from upcard_server.results.matches import deals_of, match_id, mirror_of
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch, numbered_matches


class NothingToCompare(InputError):
    """The two matches have no such deal in common, or play it alike."""


@dataclass(frozen=True)
class Line:
    """How one match of the pair went, up to the end of the deal."""

    id: str
    match: PlayedMatch
    names: list[str]
    """By seat."""
    deals: list[DealRecord]
    forfeit: Forfeit | None
    """The one that cut this deal short, if any did."""
    notes: Sequence[Notes]


@dataclass(frozen=True)
class SideBySide:
    """Two lines of play from the same cards."""

    lines: tuple[Line, Line]
    deal: int
    difference: Difference
    differing: list[int]
    """Every deal of the pair in which a move differs."""

    @property
    def choosers(self) -> list[str]:
        """In each line, the bot that made the first move that differs."""
        return [line.names[self.difference.seat] for line in self.lines]

    @property
    def margins(self) -> list[int] | None:
        """What the deal brought each chooser, less its opponent's points. None after a forfeit."""
        seat, ends = self.difference.seat, [line.deals[-1].points for line in self.lines]
        if any(line.forfeit for line in self.lines):
            return None
        return [points[seat] - points[1 - seat] for points in ends]


def mirrored_match(db: Database, plan: Plan, match: PlayedMatch) -> PlayedMatch:
    """The match with the same cards and the seats swapped."""
    name, number = match_id(plan, match.record.number), mirror_of(match.record.number)
    if plan.league.options.decks == "fresh":
        raise NothingToCompare(
            f"{name} has no mirrored match, since its league has fresh decks. "
            "A duel's decks are mirrored."
        )
    for mirror in numbered_matches(db, plan.league.id, [number]):
        return mirror
    raise NothingToCompare(f"{name}'s mirrored match, {match_id(plan, number)}, is not played yet.")


def side_by_side(
    plan: Plan,
    match: PlayedMatch,
    mirror: PlayedMatch,
    deal: int | None,
    notes_of: Callable[[PlayedMatch], Sequence[Notes]],
) -> SideBySide:
    """This deal of both, or else the first in which a move differs.

    `notes_of` gives, by seat, the notes that the reader may see.
    """
    ids = [match_id(plan, each.record.number) for each in (match, mirror)]
    both, played = " and ".join(ids), [deals_of(plan, each) for each in (match, mirror)]
    pairs = dict(enumerate(zip(*played, strict=False), 1))
    found = {n: difference for n, pair in pairs.items() if (difference := first_difference(*pair))}
    if not found:
        raise NothingToCompare(f"{both} have no move that differs on the same cards.")
    deal = min(found) if deal is None else deal
    if deal not in found:
        if deal not in pairs:
            why = f"do not both have a deal {deal}"
        elif same_cards(*pairs[deal]):
            why = f"have no move that differs in deal {deal}"
        else:
            why = f"have different dealers in deal {deal}, and so different hands"
        raise NothingToCompare(f"{both} {why}. Deals that differ: {', '.join(map(str, found))}.")
    left, right = (
        Line(
            id=name,
            match=each,
            names=[plan.entries[bot].name for bot in each.bots],
            deals=deals[:deal],
            forfeit=each.record.forfeit if deal == len(deals) else None,
            notes=notes_of(each),
        )
        for name, each, deals in zip(ids, (match, mirror), played, strict=True)
    )
    return SideBySide((left, right), deal, found[deal], list(found))


def outcome_sentences(pair: SideBySide) -> list[str]:
    """What the deal came to, and how far that may be put down to the one move."""
    sentences, seat = [], pair.difference.seat
    if margins := pair.margins:
        sentences.append(
            f"Seat {seat} ends the deal at {margins[0]:+} with {pair.choosers[0]} in it, "
            f"and at {margins[1]:+} with {pair.choosers[1]}."
        )
    sentences.append("Both seats have changed bots, so the later moves count too.")
    return sentences


def score_remark(pair: SideBySide) -> str | None:
    """A bot may play to the score, so a different one may be all that is behind the difference."""
    seat, scores = pair.difference.seat, []
    for line in pair.lines:
        own, other = (sum(deal.points[s] for deal in line.deals[:-1]) for s in (seat, 1 - seat))
        scores.append(f"{own} to {other}")
    if scores[0] == scores[1]:
        return None
    first, second = pair.choosers
    return f"The match score was not the same: {scores[0]} for {first}, {scores[1]} for {second}."
