"""Tells a stored match move by move, as one seat saw it or with all cards face up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from upcard.games import GAMES, Move
from upcard.games.base import IllegalMove, Points
from upcard.games.cards import MalformedMove, parse_cards
from upcard.games.hurricane import Hurricane
from upcard.games.match import Scoresheet
from upcard.games.sixty_six import SixtySix
from upcard_server.errors import InputError
from upcard_server.records import DealRecord
from upcard_server.replay.hurricane import HurricaneTeller
from upcard_server.replay.scene import Scene, Teller
from upcard_server.replay.sixty_six import SixtySixTeller

_TELLERS: dict[type, type[Teller[Any, Any]]] = {
    SixtySix: SixtySixTeller,
    Hurricane: HurricaneTeller,
}


class ToldMove(NamedTuple):
    """One move."""

    seat: int
    move: Move
    words: str
    """What the seat did, to follow its name."""
    then: list[str]
    """Sentences on what came of it."""
    scene: Scene
    """The table afterwards."""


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
    steps: list[ToldMove]
    scoring: list[str]
    """Sentences on how it was scored; none if a forfeit cut it short."""
    points: Points


def teller_for(game: str, names: Sequence[str]) -> Teller[Any, Any]:
    """Who can put this game into words. `names` are by seat."""
    return _TELLERS[type(GAMES[game])](names)


def tell(
    game_name: str, deals: Sequence[DealRecord], names: Sequence[str], seat: int | None = None
) -> Iterator[DealStory]:
    """The story of each deal. With a seat, it is made from that seat's views and nothing else."""
    game, teller = GAMES[game_name], teller_for(game_name, names)
    seats = (0, 1) if seat is None else (seat,)
    sheet = Scoresheet(game, deals[0].dealer)
    for number, deal in enumerate(deals, 1):
        state = game.deal(parse_cards(deal.deck), deal.dealer)
        dealt = before = {s: state.view(s) for s in seats}
        steps = []
        for text in deal.moves:
            mover = state.to_move
            try:
                move = game.parse_move(text)
                state.play(move)
            except (IllegalMove, MalformedMove) as error:
                raise InputError(
                    f"deal {number} is damaged ({error}). Run `upcard verify`."
                ) from None
            after = {s: state.view(s) for s in seats}
            words, *then = teller.move(mover, move, before, after)
            steps.append(ToldMove(mover, move, words, then, teller.scene(after)))
            before = after
        scoring = [
            words.capitalize() + "." if who is None else f"{names[who]} {words}."
            for who, words in (state.outcome.reasons if state.outcome else ())
        ]
        opening, scene = teller.opening(dealt), teller.scene(dealt)
        yield DealStory(
            number,
            deal.dealer,
            sheet.score,
            sheet.decider,
            opening,
            scene,
            steps,
            scoring,
            deal.points,
        )
        sheet.record(deal.points)
