"""The positions that a bot's author may never have seen, and how legal play gets to them."""

from __future__ import annotations

from collections.abc import Callable

from upcard.games.base import AnyGame, AnyState
from upcard.games.positions import TurnKind
from upcard_server.check.tables import CheckTable
from upcard_server.errors import RefereeError
from upcard_server.game_spec import GameSpec
from upcard_server.referee.terms import Terms

_MOST_ROUNDS = 2000
_MOST_MOVES = 100_000
"""In the search for one position under house rules, which may rule it out."""
_MOST_PLUGIN_MOVES = 5000
_FOUND_IN: dict[tuple[GameSpec, bytes, str, int], int] = {}
"""The round in which each search has ended. A worker checks many bots, all on the same decks."""


class DoesNotApply(Exception):
    """This game has no such position. The message says why a step is skipped."""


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
    game, moves = terms.game, 0
    search = game, terms.secret, kind.name, kind.tests.index(test)
    for round_ in range(_FOUND_IN.get(search, 1), _MOST_ROUNDS):
        if _is_varied(game) and moves > (_MOST_PLUGIN_MOVES if game.plugin else _MOST_MOVES):
            break
        table = CheckTable(terms, match_id, round_, 0)
        while not table.over:
            if test(table.state) and kind.when(table.match):
                table.seat, table.pending = table.state.to_move, []
                _FOUND_IN[search] = round_
                return table
            table.play(kind.policy)
            moves += 1
    if _is_varied(game):
        raise DoesNotApply(f"did not come up in {moves:,} moves under these rules")
    raise RefereeError(f"no match of {terms.game} led to this position: {kind.name}")


def table_under_way(terms: Terms, match_id: int) -> CheckTable:
    """A match that has been played half way, and where the game allows it into a deal."""
    if not _is_varied(terms.game):
        return table_at(MID_MATCH, MID_MATCH.tests[0], terms, match_id)
    table, within_deal = CheckTable(terms, match_id, 1, 0), []
    while not table.over:
        within_deal.append(bool(table.match.deals[-1].moves))
        table.play()
    middle = len(within_deal) // 2
    if not middle:
        raise DoesNotApply("a match of one move has no middle")
    # The same round is played in the same way.
    table = CheckTable(terms, match_id, 1, 0)
    for _ in range(next((n for n in range(middle, len(within_deal)) if within_deal[n]), middle)):
        table.play()
    table.seat, table.pending = table.state.to_move, []
    return table


def _is_varied(game: GameSpec) -> bool:
    return bool(game.plugin or game.options)
