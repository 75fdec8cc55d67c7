"""66 in scenes and words. Not part of the public SDK."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from upcard.games.base import Points, by_seat
from upcard.games.cards import Card, Rank, write_cards
from upcard.games.sixty_six.scoring import Tally, after_stop
from upcard.games.sixty_six.values import (
    GOAL,
    POINTS,
    MarriageRule,
    SixtySixClosing,
    SixtySixMove,
    SixtySixRules,
    SixtySixView,
    StockRule,
    beats,
)
from upcard.games.words import Guide, Option, Place, Scene, Teller, ToldMove, count

Views = Mapping[int, SixtySixView]


def _any(views: Views) -> SixtySixView:
    return next(iter(views.values()))


def _points(views: Views, seat: int) -> tuple[int, int]:
    """The seat's points, and those that wait for a trick."""
    if seat in views:
        return views[seat].points, views[seat].pending_points
    return views[1 - seat].opponent_points, views[1 - seat].opponent_pending_points


def _place(views: Views, seat: int) -> Place:
    points, pending = _points(views, seat)
    tally = count(points, "point") + (f", {pending} waiting" if pending else "")
    if seat in views:
        view = views[seat]
        by_suit = sorted(view.hand, key=lambda card: (card.suit, "9JQKTA".index(str(card.rank))))
        return Place(tuple(by_suit), 0, view.won, tally)
    view = views[1 - seat]
    hidden = view.opponent_hand_size - len(view.opponent_shown)
    return Place(view.opponent_shown, hidden, view.opponent_won, tally)


def _stakes(view: SixtySixView, seat: int) -> tuple[int, int, int]:
    """If the seat closes now: the least and the most that it wins, and what a failure gives."""
    points, tricks = view.opponent_points, len(view.opponent_won) // 2
    closing = SixtySixClosing(seat, points, tricks)

    def worth(winner: int, points: int, tricks: int) -> int:
        tally = Tally(view.rules, by_seat(seat, GOAL, points), by_seat(seat, 1, tricks), closing)
        return after_stop(tally, winner).points[winner]

    return worth(seat, GOAL, tricks + 1), worth(seat, points, tricks), worth(1 - seat, GOAL, 1)


def _duty(rules: SixtySixRules) -> str:
    higher = ", higher if possible" if rules.must_beat else ""
    return f"a reply must follow suit{higher}, or failing that be a trump"


class SixtySixTeller(Teller[SixtySixView, SixtySixMove]):
    """Tricks, marriages and the stock."""

    layout = "tricks"

    def __init__(self, names: Sequence[str], rules: SixtySixRules) -> None:
        super().__init__(names)
        self._rules = rules

    def scene(self, views: Views) -> Scene:
        view, places = _any(views), (_place(views, 0), _place(views, 1))
        middle = (view.lead,) if view.lead else ()
        return Scene(places, middle, view.stock_size, view.turned, view.trump, bool(view.closing))

    def opening(self, views: Views) -> str:
        view = _any(views)
        return f"{view.turned} is turned up: {view.trump.name.lower()} are trumps."

    def move(self, seat: int, move: SixtySixMove, before: Views, after: Views) -> ToldMove:
        words, *then = self._words(seat, move, before, after)
        scene = self.scene(after)
        told = ToldMove(seat=seat, words=words, scene=scene, played=move.card, then=then)
        if move.marriage and move.card:
            couple = [Card.of(rank, move.card.suit) for rank in (Rank.KING, Rank.QUEEN)]
            marked = [card for card in (move.card, *scene.places[seat].hand) if card in couple]
            return told._replace(marked=marked, banner="Marriage")
        if move.exchange:
            marked = [card for card in (_any(before).turned, scene.turned) if card]
            return told._replace(marked=marked, banner="Exchange")
        return told

    def option(self, move: SixtySixMove) -> Option:
        if move.marriage:
            label = "Announce marriage and stop" if move.stop else "Announce marriage"
        elif move.card:
            label = "Play"
        else:
            label = "Stop and win" if move.stop else "Close the stock" if move.close else "Exchange"
        return Option(label, move.card)

    def kind_of_move(self, move: SixtySixMove, view: SixtySixView) -> str:
        if move.stop:
            return "stop"
        if move.card is None:
            return "close the stock" if move.close else "exchange"
        if move.marriage:
            return "announce a marriage"
        trump = move.card.suit == view.trump
        if view.lead is None:
            return "lead a trump" if trump else "lead a plain card"
        if not beats(move.card, view.lead, view.trump):
            return "give up the trick"
        return "win in suit" if move.card.suit == view.lead.suit else "win by trumping"

    def kind_of_position(self, view: SixtySixView, legal: Sequence[SixtySixMove]) -> str:
        stock = "open" if view.stock_open else "closed" if view.closing else "used up"
        return f"{'following' if view.lead else 'leading'}, stock {stock}"

    def guide(self) -> Guide:
        rules = self._rules
        cards = sorted(rules.cards, key=lambda card: -POINTS[card])
        when = {
            MarriageRule.WHILE_OPEN: "while the stock is open",
            MarriageRule.ANY_LEAD: "counted once you have won a trick",
            MarriageRule.AFTER_FIRST_TRICK: "after the first trick",
        }[rules.marriage]
        ended = "used up" if rules.close is StockRule.NEVER else "closed or used up"
        notes = [
            f"Win tricks for their points. With {GOAL}, stop when you lead, and win the deal.",
            "The higher card of the suit led takes the trick, and a trump beats other suits.",
            f"Lead a king or queen with its partner in hand to announce a marriage: 20 points, "
            f"or 40 in trumps, {when}.",
            f"Once the stock is {ended}, {_duty(rules)}.",
        ]
        if rules.exchange is not StockRule.NEVER:
            lowest = cards[-1].rank.name.lower()
            notes.append(f"Exchange swaps your {lowest} of trumps for the turned card.")
        return Guide({"points": {card.rank: POINTS[card] for card in cards}}, notes)

    def risks(self, seat: int, move: SixtySixMove, view: SixtySixView, score: Points) -> list[str]:
        if not move.close:
            return []
        rules, other = self._rules, self.names[1 - seat]
        least, most, lost = _stakes(view, seat)
        won = str(most) if least == most else f"{least} to {most}, less as {other} gains points"
        marriages = " Marriages end." if rules.marriage is MarriageRule.WHILE_OPEN else ""
        fatal = " and wins the match" if score[1 - seat] + lost >= rules.target else ""
        return [
            f"You have {count(view.points, 'point')}, and need {GOAL - view.points} more "
            f"from {count(len(view.hand), 'trick')}. {other} has {view.opponent_points}.",
            f"Nobody draws again, and {_duty(rules)}.{marriages}",
            f"If you make {GOAL}, you score {won}.",
            f"If you fall short, or {other} stops first, {other} scores {lost}{fatal}.",
        ]

    def _words(self, seat: int, move: SixtySixMove, before: Views, after: Views) -> list[str]:
        """What the seat did, and then sentences on what came of it."""
        view, points = _any(before), _points(after, seat)[0]
        if move.close:
            return [f"closes the stock, on {count(points, 'point')}"]
        if move.exchange:
            return [f"exchanges {_any(after).turned} for {view.turned}"]
        if move.card is None:
            return [f"stops, on {points} points"]
        if view.lead:
            winner = seat if beats(move.card, view.lead, view.trump) else 1 - seat
            return [f"plays {move.card}", *self._trick(winner, before, after)]
        words = f"leads {move.card}"
        if move.marriage:
            worth = sum(_points(after, seat)) - sum(_points(before, seat))
            words += f" and announces a marriage, for {worth}"
        return [words + (f", and stops on {points} points" if move.stop else "")]

    def _trick(self, winner: int, before: Views, after: Views) -> list[str]:
        points, was = _points(after, winner)[0], _points(before, winner)[0]
        sentences = [f"{self.names[winner]} takes the trick: +{points - was}, now {points}."]
        if _any(before).stock_open:
            draws = []
            for seat in (winner, 1 - winner):
                drawn = set(_place(after, seat).hand) - set(_place(before, seat).hand)
                draws.append(f"{self.names[seat]} draws {write_cards(drawn) or 'a card'}")
            used_up = "" if _any(after).stock_size else " The stock is used up."
            sentences.append(f"{', '.join(draws)}.{used_up}")
        return sentences
