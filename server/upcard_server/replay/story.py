"""Tells a stored match move by move, as one seat saw it or with all cards face up."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from upcard import GameError, IllegalMove, Match, Move, PlayedMove
from upcard.games.base import AnyGame, Points
from upcard.games.words import Scene, ToldMove
from upcard.plugins.plugin import PluginState
from upcard_server.errors import InputError
from upcard_server.records import DealRecord, Notes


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
    views: Mapping[int, Any]
    """The onlooker's views after the last move, by seat."""
    notes: Mapping[int, str]
    """What the movers wrote, by place in `moves` from 1. One past the end is a forfeited turn's."""


def tell(
    game: AnyGame,
    deals: Sequence[DealRecord],
    names: Sequence[str],
    *,
    seat: int | None,
    notes: Sequence[Notes] = (),
) -> Iterator[DealStory]:
    """The story of each deal. With a seat, it is made from that seat's views and nothing else.

    That holds for its errors too, which then leave the details to their `__cause__`, and for the
    `notes`, which are by seat.
    """
    seats = (0, 1) if seat is None else (seat,)
    known = {at: text for n, own in enumerate(notes) if n in seats for at, text in own.items()}
    where = "the match"
    try:
        match = Match(game, decks=[deal.deck for deal in deals], dealer=deals[0].dealer)
        for number, deal in enumerate(deals, 1):
            where = f"deal {number}"
            if len(match.deals) != number:
                raise ValueError("it does not follow from the deal before")
            yield _deal(match, deal.moves, names, seats, known)
    except ValueError as error:
        why = f" ({error})" if seat is None else ""
        raise InputError(f"{where} is damaged{why}. Run `upcard verify`.") from error
    except GameError as error:
        if seat is None:
            raise
        raise GameError(f"the game {game.base} has a fault. Leave out --seat to see it") from error


def _deal(
    match: Match, moves: list[str], names: Sequence[str], seats: Sequence[int], notes: Notes
) -> DealStory:
    teller, state = match.game.teller(names), match.state
    number, score, decider = len(match.deals), match.score, match.decider
    noticed: list[tuple[int, Move]] = []
    views = [{seat: state.view(seat) for seat in seats}]
    written: list[str | None] = []
    for made, text in enumerate(moves, 1):
        if state.outcome:
            raise IllegalMove(f"{text}: the deal is over")
        if (played := _play(match, text, seats)) is None:
            # What it changes is shown with the move before, so that nothing can be counted.
            views.pop()
        else:
            noticed.append(played)
            written.append(notes.get((number, made)))
        views.append({seat: state.view(seat) for seat in seats})
    written.append(notes.get((number, len(moves) + 1)))
    return DealStory(
        number=number,
        dealer=match.deals[number - 1].dealer,
        score=score,
        decider=decider,
        opening=teller.opening(views[0]),
        scene=teller.scene(views[0]),
        moves=[
            teller.move(mover, move, before=before, after=after)
            for (mover, move), (before, after) in zip(noticed, pairwise(views), strict=True)
        ],
        scoring=[
            _sentence(words[:1].upper() + words[1:] if who is None else f"{names[who]} {words}")
            for who, words in (teller.scoring(state.outcome, seats) if state.outcome else ())
        ],
        points=match.deals[number - 1].points,
        views=views[-1],
        notes={place: text for place, text in enumerate(written, 1) if text},
    )


def _play(match: Match, text: str, seats: Sequence[int]) -> PlayedMove | None:
    """Make the move. Gives it as the onlooker saw it, or None if it went unnoticed."""
    state, mover = match.state, match.to_move
    if len(seats) == 2 or not isinstance(state, PluginState):
        return PlayedMove(mover, match.play(text))
    history = state.seen[seats[0]]
    known = len(history)
    match.play(text)
    return history[-1] if len(history) > known else None


def _sentence(words: str) -> str:
    return " ".join(words.splitlines()) + ("" if words.endswith((".", "!", "?")) else ".")
