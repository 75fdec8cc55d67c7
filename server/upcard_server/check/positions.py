"""The positions that a bot's author may never have seen, and how legal play gets to them."""

from __future__ import annotations

from collections.abc import Callable

from upcard.games.base import AnyGame, AnyState
from upcard.games.positions import TurnKind
from upcard_server.check.tables import CheckTable
from upcard_server.errors import RefereeError
from upcard_server.referee.terms import Terms

_MOST_ROUNDS = 2000

MID_MATCH = TurnKind[AnyState](
    name="restart",
    when=lambda match: len(match.deals) == 2,
    tests=(lambda state: len(state.hands[state.to_move]) == 2,),
    fix="After a fault, a new process takes over matches that are under way. Work from the turn "
    "alone: it holds the view, the score and the deal's history.",
)
_DECIDER = TurnKind[AnyState](
    name="decider",
    when=lambda match: match.decider,
    tests=(lambda state: True,),
    fix="When turn.decider is set, both scores have reached the target and play goes on.",
)


def rare_turns(game: AnyGame) -> list[TurnKind[AnyState]]:
    """The kinds of turn that get a step each."""
    return [*game.positions().rare, *([_DECIDER] if game.deciders else [])]


def table_at(
    kind: TurnKind[AnyState], test: Callable[[AnyState], bool], terms: Terms, match_id: int
) -> CheckTable:
    """A match that has been played up to a turn which passes one of the kind's tests."""
    for round_ in range(1, _MOST_ROUNDS):
        table = CheckTable(terms, match_id, round_, 0)
        while not table.over:
            if test(table.state) and kind.when(table.match):
                table.seat, table.pending = table.state.to_move, []
                return table
            table.play(kind.policy)
    raise RefereeError(f"no match of {terms.game} led to this position: {kind.name}")
