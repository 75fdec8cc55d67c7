"""Tells a stored match move by move, as one seat saw it or with all cards face up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from upcard import IllegalMove, MalformedMove, Match
from upcard.games.base import Points
from upcard.games.words import Scene, ToldMove
from upcard_server.errors import InputError
from upcard_server.records import DealRecord


class DealStory(NamedTuple):
    """One deal."""

    number: int
    dealer: int
    score: Points
    """The match score before it."""
    decider: bool
    opening: str
    scene: Scene
    """The table as dealt."""
    moves: list[ToldMove]
    scoring: list[str]
    """Sentences on how it was scored; none if a forfeit cut it short."""
    points: Points


def tell(
    game: str, deals: Sequence[DealRecord], names: Sequence[str], *, seat: int | None
) -> Iterator[DealStory]:
    """The story of each deal. With a seat, it is made from that seat's views and nothing else."""
    try:
        match = Match(game, decks=[deal.deck for deal in deals], dealer=deals[0].dealer)
    except ValueError as error:
        raise _damaged("the match", error) from None
    for number, deal in enumerate(deals, 1):
        if len(match.deals) != number:
            raise _damaged(f"deal {number}", "it does not follow from the deal before")
        try:
            yield _deal(match, deal.moves, names, (0, 1) if seat is None else (seat,))
        except (IllegalMove, MalformedMove) as error:
            raise _damaged(f"deal {number}", error) from None


def _damaged(what: str, why: Exception | str) -> InputError:
    return InputError(f"{what} is damaged ({why}). Run `upcard verify`.")


def _deal(match: Match, moves: list[str], names: Sequence[str], seats: Sequence[int]) -> DealStory:
    teller, state, told = match.game.teller(names), match.state, []
    number, score, decider = len(match.deals), match.score, match.decider
    dealt = before = {seat: state.view(seat) for seat in seats}
    for text in moves:
        if state.outcome:
            raise IllegalMove(f"{text}: the deal is over")
        mover, move = state.to_move, match.play(text)
        after = {seat: state.view(seat) for seat in seats}
        told.append(teller.move(mover, move, before=before, after=after))
        before = after
    return DealStory(
        number=number,
        dealer=match.deals[number - 1].dealer,
        score=score,
        decider=decider,
        opening=teller.opening(dealt),
        scene=teller.scene(dealt),
        moves=told,
        scoring=[
            words.capitalize() + "." if who is None else f"{names[who]} {words}."
            for who, words in (state.outcome.reasons if state.outcome else ())
        ],
        points=match.deals[number - 1].points,
    )
