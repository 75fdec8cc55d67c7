"""Any plug-in game in scenes and words. Not part of the public SDK."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, cast

from upcard.games.base import AnyGame, CardTable, Outcome
from upcard.games.cards import Card, Rank, Suit, pack
from upcard.games.words import Option, Place, Scene, Teller, ToldMove
from upcard.plugins.rows import view_rows

Views = Mapping[int, Any]

_CARDS = {str(card): card for card in pack(Rank)}
_LISTED_KINDS = 4
_NOWHERE = Place((), 0, (), "")


class PluginTeller(Teller[Any, str]):
    """The drawn table if the game asks for it, and each seat's view as rows if not."""

    layout = "plugin"

    def __init__(self, game: AnyGame, names: Sequence[str]) -> None:
        super().__init__(names)
        self._game = game
        self.has_cards = bool(game.cards) and all(card in _CARDS for card in game.cards)

    def scene(self, views: Views) -> Scene:
        tables = {seat: drawn for seat in views if (drawn := self._game.card_table(views[seat]))}
        if len(tables) < len(views):
            rows = tuple(view_rows(views[seat]) if seat in views else None for seat in (0, 1))
            return Scene((_NOWHERE, _NOWHERE), (), 0, views=rows)
        # One seat may know a card in the middle that the other does not.
        table = max(tables.values(), key=lambda table: len(table.middle))
        return Scene(
            (_place(tables, 0), _place(tables, 1)),
            _cards(table.middle),
            table.stock_size,
            cast("Card | None", table.turned),
            cast("Suit | None", table.trump),
        )

    def opening(self, views: Views) -> str:
        scene = self.scene(views)
        turned = [f"{scene.turned} is turned up."] if scene.turned else []
        trump = [f"{scene.trump.name.capitalize()} are trumps."] if scene.trump else []
        return " ".join(turned + trump)

    def move(self, seat: int, move: str, before: Views, after: Views) -> ToldMove:
        onlooker = seat if seat in after else 1 - seat
        words = self._game.describe_move(move, before[onlooker], after[onlooker])
        scene, card = self.scene(after), _CARDS.get(move.split()[0])
        if card and (scene.views or not _was_played(card, seat, self.scene(before), scene)):
            card = None
        words = words or f"plays {move if move in _CARDS else f'“{move}”'}"
        return ToldMove(seat, words, scene, card, full_stop="" if words[-1] in ".!?" else ".")

    def option(self, move: str) -> Option:
        return Option(move, _CARDS.get(move.split()[0]))

    def kind_of_move(self, move: str, view: Any) -> str:
        # Games write a verb and then its object, as in "bid 3".
        word = move.split()[0]
        return "card" if word in _CARDS else word if word.isalpha() else "move"

    def kind_of_position(self, view: Any, legal: Sequence[str]) -> str:
        kinds = sorted({self.kind_of_move(move, view) for move in legal})
        if 1 < len(kinds) <= _LISTED_KINDS:
            return f"{', '.join(kinds[:-1])} or {kinds[-1]}"
        size = len(legal)
        return f"{size if size <= 3 else '4 to 9' if size <= 9 else '10 or more'} moves on offer"

    def scoring(self, outcome: Outcome, seats: Sequence[int]) -> Sequence[tuple[int | None, str]]:
        # The game words its reasons from the whole state, and no bot is told them.
        if len(seats) == 2:
            return outcome.reasons
        return [(seat, f"scores {points}") for seat, points in enumerate(outcome.points)]


def _cards(cards: Sequence[Card | str]) -> tuple[Card, ...]:
    return tuple(map(Card, cards))


def _place(tables: Mapping[int, CardTable], seat: int) -> Place:
    if own := tables.get(seat):
        return Place(_cards(own.hand), 0, _cards(own.won), str(own.tally))
    other = tables[1 - seat]
    return Place(
        (), other.opponent_hand_size, _cards(other.opponent_won), str(other.opponent_tally)
    )


def _was_played(card: Card, seat: int, before: Scene, after: Scene) -> bool:
    """Whether it went from the seat's hand to the table, and perhaps on to a pile."""

    def lying(scene: Scene) -> int:
        return (*scene.middle, *scene.places[0].won, *scene.places[1].won).count(card)

    place = before.places[seat]
    return (card in place.hand or place.hidden > 0) and lying(after) > lying(before)
