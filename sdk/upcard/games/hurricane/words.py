"""Hurricane in scenes and words. Not part of the public SDK."""

from __future__ import annotations

from collections.abc import Mapping

from upcard.games.cards import write_cards
from upcard.games.hurricane.values import HurricaneMove, HurricaneView
from upcard.games.words import Option, Place, Scene, Teller, ToldMove, count

Views = Mapping[int, HurricaneView]


def _hurricanes(views: Views, seat: int) -> int:
    return views[seat].hurricanes if seat in views else views[1 - seat].opponent_hurricanes


def _place(views: Views, seat: int) -> Place:
    if seat in views:
        hand, hidden, won = views[seat].hand, 0, views[seat].won
    else:
        hand, hidden, won = (), views[1 - seat].opponent_hand_size, views[1 - seat].opponent_won
    sweeps = _hurricanes(views, seat)
    tally = count(len(won), "card") + (f", {count(sweeps, 'hurricane')}" if sweeps else "")
    return Place(hand, hidden, won, tally)


class HurricaneTeller(Teller[HurricaneView, HurricaneMove]):
    """Captures, hurricanes and new hands."""

    layout = "captures"

    def scene(self, views: Views) -> Scene:
        view = next(iter(views.values()))
        return Scene((_place(views, 0), _place(views, 1)), view.table, view.stock_size)

    def opening(self, views: Views) -> str:
        return f"On the table: {write_cards(self.scene(views).middle)}."

    def move(self, seat: int, move: HurricaneMove, before: Views, after: Views) -> ToldMove:
        was, now = self.scene(before), self.scene(after)
        if move.takes:
            words = f"captures {write_cards(move.takes)} with {move.card}"
            left = sorted(set(was.middle) - set(move.takes))
        else:
            words, left = f"lays {move.card}", sorted((*was.middle, move.card))
        then = []
        if now.stock < was.stock:
            then.append(f"Each player gets {(was.stock - now.stock) // 2} new cards.")
        last = next(iter(after.values())).last_capturer
        if left and not now.middle and last is not None:
            then.append(
                f"{self.names[last]} captured last, and takes the rest: {write_cards(left)}."
            )
        told = ToldMove(
            seat=seat,
            words=words,
            scene=now,
            played=move.card,
            then=then,
            marked=(move.card, *move.takes) if move.takes else (),
            aside=f"table {write_cards(now.middle) or 'empty'}",
        )
        if _hurricanes(after, seat) > _hurricanes(before, seat):
            return told._replace(words=f"{words}: a hurricane!", full_stop="", banner="Hurricane!")
        return told

    def option(self, move: HurricaneMove) -> Option:
        return Option("Capture" if move.takes else "Lay", move.card, move.takes)
