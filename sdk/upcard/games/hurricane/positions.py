"""The rare positions of Hurricane, for `upcard check`. Not part of the public SDK."""

from __future__ import annotations

from upcard.games.hurricane.state import HurricaneState
from upcard.games.hurricane.values import HurricaneMove, HurricaneRules
from upcard.games.positions import Positions, TurnKind, any_move

_HUGE = 1000


def _without_hurricanes(state: HurricaneState) -> list[HurricaneMove]:
    legal = state.legal_moves()
    return [move for move in legal if len(move.takes) < len(state.table)] or legal


def _lay_lowest(state: HurricaneState) -> list[HurricaneMove]:
    return [move for move in state.legal_moves() if not move.takes][:1]


_EMPTY_TABLE = TurnKind[HurricaneState](
    name="empty table",
    tests=(lambda state: not state.table,),
    fix="After a hurricane view.table is empty and no move captures. Lay a card.",
    policy=any_move,
)
_CROWDED_TABLE = TurnKind[HurricaneState](
    name="huge list of captures",
    tests=(lambda state: len(state.legal_moves()) >= _HUGE,),
    fix="A crowded table gives over a thousand legal moves. Limit the work done for each, and "
    "accept responses of up to 1 MB.",
    policy=_lay_lowest,
)


def positions(rules: HurricaneRules) -> Positions[HurricaneState]:
    """Those of one variant. A table cannot grow crowded where capturing is compulsory."""
    rare = [_EMPTY_TABLE] if rules.must_capture else [_EMPTY_TABLE, _CROWDED_TABLE]
    return Positions(rare=rare, plain_moves=_without_hurricanes)
