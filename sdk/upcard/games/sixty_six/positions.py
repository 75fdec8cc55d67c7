"""The rare positions of 66, for `upcard check`. Not part of the public SDK."""

from __future__ import annotations

from upcard.games.positions import Positions, TurnKind, any_move
from upcard.games.sixty_six.state import SixtySixState
from upcard.games.sixty_six.values import MarriageRule, SixtySixMove, SixtySixRules, StockRule


def _without_closing(state: SixtySixState) -> list[SixtySixMove]:
    return [move for move in state.legal_moves() if not move.close]


_CLOSED_STOCK = TurnKind[SixtySixState](
    name="closed stock",
    tests=(
        lambda state: state.closing is not None and state.lead is None,
        lambda state: state.closing is not None and state.lead is not None,
    ),
    fix="Once view.closing is set, nobody draws and the follower must follow suit, although "
    "stock_size is not 0. Choose from legal_moves.",
    policy=any_move,
)
_STOP = TurnKind[SixtySixState](
    name="stop",
    tests=(lambda state: any(move.stop and not move.card for move in state.legal_moves()),),
    fix='A plain "stop" has no card. Allow for it among legal_moves.',
)
_MARRIAGE_AND_STOP = TurnKind[SixtySixState](
    name="marriage that may stop",
    tests=(
        lambda state: any(move.marriage and move.stop for move in state.legal_moves()),
        *_STOP.tests,
    ),
    fix='A move may hold a card, a marriage and a stop at once, and a plain "stop" has no card. '
    "Allow for both among legal_moves.",
)


def positions(rules: SixtySixRules) -> Positions[SixtySixState]:
    """Those that one choice of options can lead to."""
    stock = rules.deck_size - 2 * rules.hand_size
    # Mid-deal, more than two cards must be left once the first trick has drawn two.
    closes = rules.close is StockRule.WHILE_OPEN or (
        rules.close is StockRule.MID_DEAL and stock > 4
    )
    # A marriage at the first lead brings 40 at most.
    marries_later = rules.hand_size > 1 and (
        rules.marriage is not MarriageRule.WHILE_OPEN or stock > 2
    )
    rare = [*([_CLOSED_STOCK] if closes else []), _MARRIAGE_AND_STOP if marries_later else _STOP]
    return Positions(rare=rare, plain_moves=_without_closing)
