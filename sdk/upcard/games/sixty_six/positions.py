"""The rare positions of 66, for `upcard check`. Not part of the public SDK."""

from __future__ import annotations

from upcard.games.positions import Positions, TurnKind, any_move
from upcard.games.sixty_six.state import SixtySixState
from upcard.games.sixty_six.values import SixtySixMove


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
    name="marriage that may stop",
    tests=(
        lambda state: any(move.marriage and move.stop for move in state.legal_moves()),
        lambda state: any(move.stop and not move.card for move in state.legal_moves()),
    ),
    fix='A move may hold a card, a marriage and a stop at once, and a plain "stop" has no card. '
    "Allow for both among legal_moves.",
)

POSITIONS = Positions(rare=[_CLOSED_STOCK, _STOP], plain_moves=_without_closing)
