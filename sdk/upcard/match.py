"""A match, move by move: the one loop behind the referee, `play`, replays and audits."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from functools import lru_cache
from os import PathLike
from random import Random
from typing import Any, NamedTuple, Union

from upcard.games import GAMES, Move
from upcard.games.base import AnyGame, AnyState, IllegalMove, Points
from upcard.games.cards import Card, MalformedMove
from upcard.games.match import Scoresheet

__all__ = ["Deal", "Match", "MatchOutcome"]

GameArgument = Union[str, "PathLike[str]", AnyGame, type[AnyGame]]

_BUILT_IN = {type(game) for game in GAMES.values()}


class Deal(NamedTuple):
    """One deal of a match. Its points are (0, 0) until it ends."""

    dealer: int
    deck: list[Any]
    """Its cards; in a plug-in game, its words."""
    seats: list[int]
    """Who made each move."""
    moves: list[Move]
    points: Points


class MatchOutcome(NamedTuple):
    """How a match ended. The winner is a seat, or None for a draw."""

    winner: int | None
    score: Points


class Match:
    """A match in play, hidden cards included. When a deal ends, the next is dealt at once.

    `game` is a game, or what `--game` takes: "66", "66:target=11" or "./mine.py".

    A seed gives the decks and the first dealer that it gives
    `upcard.play`. To choose them, pass `dealer` and `decks`: either a list of decks, each as cards
    or as a text such as "AH 2C ...", after which the seed's decks follow; or a function from a
    deal's number, counted from 1, to its deck, which is not checked.
    """

    game: AnyGame
    state: AnyState
    """The deal in play, or the last one. To try moves on it, take its `copy()`."""
    deals: list[Deal]
    """Every deal so far, the one in play included."""
    outcome: MatchOutcome | None
    """None until the match is over."""

    def __init__(
        self,
        game: GameArgument = "66",
        seed: int | None = None,
        *,
        decks: Sequence[Sequence[Any] | str] | Callable[[int], Sequence[Any]] = (),
        dealer: int | None = None,
    ) -> None:
        game = _loaded(game)
        if dealer not in (None, 0, 1):
            raise ValueError(f"there is no seat {dealer!r} to deal. Give dealer as 0 or 1")
        self.game, self.deals, self.outcome = game, [], None
        self._luck = _Luck(game, seed, [] if callable(decks) else _read_decks(game, decks))
        self._deck_of = decks if callable(decks) else self._luck.deck
        self._sheet = Scoresheet(game, self._luck.first_dealer() if dealer is None else dealer)
        self._deal()

    @property
    def to_move(self) -> int:
        """The seat whose turn it is."""
        return self.state.to_move

    @property
    def legal_moves(self) -> list[Any]:
        """Every move that the seat to move may make; none once the match is over."""
        return self.state.legal_moves()

    @property
    def score(self) -> Points:
        """Each seat's points from the deals that have ended."""
        return self._sheet.score

    @property
    def decider(self) -> bool:
        """Whether whoever scores more in this deal wins the match."""
        return self._sheet.decider

    def view(self, seat: int) -> Any:
        """What the seat may know of this deal: the `view` of its turns."""
        if seat not in (0, 1):
            raise ValueError(f"there is no seat {seat!r}. Give 0 or 1")
        return self.state.view(seat)

    def play(self, move: Move | str) -> Move:
        """Make a move, which may be given in notation, and return it.

        Raises `MalformedMove` for what is no move of this game, and `IllegalMove` for one that the
        rules forbid here. Either leaves the match as it was.
        """
        # By way of the notation, so that there is one judge of what is well formed.
        move = _parse(self.game, str(move))
        rule = "the match is over" if self.outcome else self.state.objection(move)
        if rule is not None:
            raise IllegalMove(f"{move}: {rule}")
        self.apply(move)
        return move

    def apply(self, move: Move) -> None:
        """Make one of `legal_moves`, unchecked."""
        state = self.state
        self._seats.append(state.to_move)
        self._moves.append(move)
        state.apply(move)
        if state.outcome:
            self._end_deal(state.outcome.points)

    def copy(self) -> Match:
        """A match that can be played on without changing this one. It gets the same decks."""
        other = copy.copy(self)
        other.state, other._sheet = self.state.copy(), copy.copy(self._sheet)
        other.deals = [
            deal._replace(deck=deal.deck[:], seats=deal.seats[:], moves=deal.moves[:])
            for deal in self.deals
        ]
        other._seats, other._moves = other.deals[-1].seats, other.deals[-1].moves
        return other

    def __repr__(self) -> str:
        stage = "over" if self.outcome else f"deal {len(self.deals)}, seat {self.to_move} to move"
        return f"<Match of {self.game.name} at {self.score[0]}-{self.score[1]}: {stage}>"

    def _deal(self) -> None:
        deck, dealer = list(self._deck_of(len(self.deals) + 1)), self._sheet.dealer
        self.state = self.game.deal(deck, dealer)
        self._seats: list[int] = []
        self._moves: list[Move] = []
        self.deals.append(Deal(dealer, deck, self._seats, self._moves, (0, 0)))

    def _end_deal(self, points: Points) -> None:
        deal = self.deals[-1]
        self.deals[-1] = Deal(deal.dealer, deal.deck, deal.seats, deal.moves, points)
        self._sheet.record(points)
        if self._sheet.over:
            self.outcome = MatchOutcome(self._sheet.winner, self._sheet.score)
        else:
            self._deal()


@lru_cache(4096)
def _parse(game: AnyGame, text: str) -> Move:
    move: Move = game.parse_move(text)
    return move


def _loaded(game: Any) -> AnyGame:
    found: AnyGame = GAMES[game] if isinstance(game, str) and game in GAMES else game
    if type(found) in _BUILT_IN:
        return found
    # Imported late, since it slows the start of every bot.
    from upcard.plugins.loading import load_game

    return load_game(game)


def _read_decks(game: AnyGame, decks: Sequence[Sequence[Any] | str]) -> list[list[Any]]:
    if decks and (isinstance(decks, str) or isinstance(decks[0], Card)):
        raise ValueError("decks must be a list of decks. For one deck, write decks=[deck]")
    read = []
    for number, deck in enumerate(decks, 1):
        try:
            read.append(game.read_deck(deck))
        except MalformedMove:
            raise
        except ValueError as error:
            raise ValueError(f"deck {number} {error}") from None
    return read


class _Luck:
    """All that a seed decides. It is drawn when first asked for, and kept for a match's copies."""

    def __init__(self, game: AnyGame, seed: int | None, given: list[list[Any]]) -> None:
        self._game, self._seed, self._given = game, seed, given
        self._deals: list[tuple[list[Any], int]] = []

    def first_dealer(self) -> int:
        self._draw(1)
        return self._first_dealer

    def deck(self, number: int) -> list[Any]:
        return self._given[number - 1] if number <= len(self._given) else self._draw(number)[0]

    def turn_seeds(self, number: int) -> Random:
        """A generator for one deal, so that its length cannot change the next deck."""
        return Random(self._draw(number)[1])

    def _draw(self, number: int) -> tuple[list[Any], int]:
        if not self._deals:
            self._rng = Random(self._seed)
            self._first_dealer = self._rng.randrange(2)
        while len(self._deals) < number:
            deck = self._game.chance(self._rng)
            self._deals.append((deck, self._rng.getrandbits(64)))
        return self._deals[number - 1]
