"""Checks what a plug-in game hands over to be shown, and holds it to a limit."""

from __future__ import annotations

from numbers import Integral

from upcard.games.base import MAX_NOTATION, CardTable
from upcard.games.cards import Card, MalformedMove, Suit
from upcard.plugins.faults import Broken
from upcard.plugins.values import whole

MAX_CARDS = 208
"""In one hand or pile: four packs."""

_SUITS = {text: suit for suit in Suit for text in (str(suit), suit.name)}


def checked(table: object) -> CardTable:
    """The table with `Card`s, a `Suit`, and tallies in words."""
    if not isinstance(table, CardTable):
        raise Broken(f"card_table returned {table!r:.60}. It must return an upcard.CardTable")
    if table.trump and str(table.trump).upper() not in _SUITS:
        raise Broken(f"a CardTable's trump is {table.trump!r:.60}. Give C, D, H, S or None")
    return CardTable(
        hand=_cards(table.hand, "hand"),
        opponent_hand_size=whole(table.opponent_hand_size, "opponent_hand_size", 0, MAX_CARDS),
        middle=_cards(table.middle, "middle"),
        won=_cards(table.won, "won"),
        opponent_won=_cards(table.opponent_won, "opponent_won"),
        stock_size=whole(table.stock_size, "stock_size", 0, MAX_CARDS),
        turned=_cards([table.turned], "turned")[0] if table.turned else None,
        trump=_SUITS[str(table.trump).upper()] if table.trump else None,
        tally=_tally(table.tally),
        opponent_tally=_tally(table.opponent_tally),
    )


def phrase(words: object, what: str) -> str:
    """A few words, on one line."""
    if not isinstance(words, str) or len(words) > MAX_NOTATION:
        raise Broken(f"{what} is {words!r:.60}. Give a text of up to {MAX_NOTATION} characters")
    return " ".join(words.split())


def _tally(tally: object) -> str:
    if isinstance(tally, Integral):
        return f"{tally} point{'' if tally == 1 else 's'}"
    return phrase(tally, "a CardTable's tally")


def _cards(cards: object, what: str) -> tuple[Card, ...]:
    if not isinstance(cards, list | tuple) or len(cards) > MAX_CARDS:
        raise Broken(
            f"a CardTable's {what} is {cards!r:.60}. Give a list of 0 to {MAX_CARDS} cards"
        )
    try:
        return tuple(Card(str(card)) for card in cards)
    except MalformedMove as error:
        raise Broken(f"in a CardTable's {what}, {error}") from None
