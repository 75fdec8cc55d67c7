"""Hurricane in scenes and words. Not part of the public SDK."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from upcard.games.cards import Card, Suit, write_cards
from upcard.games.hurricane.scoring import best_of_each_suit, priority
from upcard.games.hurricane.values import VALUES, HurricaneMove, HurricaneRules, HurricaneView
from upcard.games.words import Guide, Option, Place, Scene, Teller, ToldMove, Working, count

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

    def __init__(self, names: Sequence[str], rules: HurricaneRules) -> None:
        super().__init__(names)
        self._rules = rules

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

    def kind_of_move(self, move: HurricaneMove, view: HurricaneView) -> str:
        if not move.takes:
            return "lay a card"
        if len(move.takes) == len(view.table):
            return "clear the table"
        return "capture one card" if len(move.takes) == 1 else "capture several"

    def kind_of_position(self, view: HurricaneView, legal: Sequence[HurricaneMove]) -> str:
        captures = min(sum(bool(move.takes) for move in legal), 2)
        offer = ("no capture", "one capture", "several captures")[captures]
        return f"{offer} on offer" + ("" if view.stock_size else ", last hand")

    def workings(self, views: Views) -> list[Working]:
        return [self._priority(self.names[seat], _place(views, seat).won) for seat in (0, 1)]

    def guide(self) -> Guide:
        rules, suit = self._rules, self._rules.scoring_suit.name.lower()
        values = {
            "value": {card.rank: value for card, value in VALUES.items()},
            "priority": {card.rank: self._counts(card) for card in VALUES},
        }
        duty = (
            "A card that can capture must, and takes an equal card before a sum."
            if rules.must_capture
            else "You may always lay a card instead."
        )
        but = "" if rules.last_play_scores else ", except with the deal's last card"
        void = " It is 0 if you lack a suit." if rules.priority_needs_all_suits else ""
        notes = [
            f"A card captures table cards whose values add up to its own. {duty}",
            f"Clearing the table is a hurricane, and scores 1{but}.",
            f"Most cards, most {suit}, the 7 of {suit} and the higher priority score 1 each.",
            f"Your priority is the sum of the best card that you won in each suit.{void}",
        ]
        return Guide(values, notes)

    def _counts(self, card: Card) -> int:
        return priority([card], self._rules._replace(priority_needs_all_suits=False))

    def _priority(self, name: str, won: Sequence[Card]) -> Working:
        best, total = best_of_each_suit(won), priority(won, self._rules)
        if not total:
            lacking = " or ".join(suit.name.lower() for suit in Suit if suit not in best)
            return Working(f"Priority of {name}: 0, with no {lacking if won else 'cards'}.", ())
        cards = tuple(sorted(best.values()))
        terms = " + ".join(str(self._counts(card)) for card in cards)
        return Working(f"Priority of {name}: {write_cards(cards)} count {terms} = {total}.", cards)
