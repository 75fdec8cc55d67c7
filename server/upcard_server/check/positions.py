"""The positions that a bot's author may never have seen, and how legal play gets to them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from upcard.games import Move
from upcard.games.base import AnyGame, AnyState
from upcard.games.hurricane import Hurricane
from upcard.games.sixty_six import SixtySix
from upcard_server.check.tables import CheckTable, Policy, plain_moves
from upcard_server.errors import RefereeError
from upcard_server.referee.terms import Terms

_MOST_ROUNDS = 2000
_HUGE = 1000


def _any_move(state: AnyState) -> Sequence[Move]:
    return state.legal_moves()


def _lay_lowest(state: AnyState) -> Sequence[Move]:
    return [move for move in state.legal_moves() if not move.takes][:1]


@dataclass(frozen=True)
class TurnKind:
    """A kind of turn. The bot is given one that passes each of the tests."""

    name: str
    occurs_in: Callable[[AnyGame], bool]
    tests: tuple[Callable[[Any], bool], ...]
    """Each takes a `CheckTable` of such a game."""
    fix: str
    policy: Policy = plain_moves

    def tables(self, terms: Terms, new_id: Callable[[], int]) -> list[CheckTable]:
        """Matches that have been played up to such a turn."""
        return [self._find(terms, new_id(), test) for test in self.tests]

    def _find(self, terms: Terms, match_id: int, test: Callable[[Any], bool]) -> CheckTable:
        for round_ in range(1, _MOST_ROUNDS):
            table = CheckTable(terms, match_id, round_, 0)
            while not table.over:
                if test(table):
                    table.seat, table.pending = table.state.to_move, []
                    return table
                table.play(self.policy)
        raise RefereeError(f"no match of {terms.game} led to this position: {self.name}")


MID_MATCH = TurnKind(
    "restart",
    lambda game: True,
    (lambda table: len(table.pending) == 1 and len(table.state.hands[table.state.to_move]) == 2,),
    "After a fault, a new process takes over matches that are under way. Work from the turn "
    "alone: it holds the view, the score and the deal's history.",
)

RARE = (
    TurnKind(
        "closed stock",
        lambda game: isinstance(game, SixtySix),
        (
            lambda table: table.state.closing and not table.state.lead,
            lambda table: table.state.closing and table.state.lead,
        ),
        "Once view.closing is set, nobody draws and the follower must follow suit, although "
        "stock_size is not 0. Choose from legal_moves.",
        _any_move,
    ),
    TurnKind(
        "marriage that may stop",
        lambda game: isinstance(game, SixtySix),
        (
            lambda table: any(move.marriage and move.stop for move in table.state.legal_moves()),
            lambda table: any(move.stop and not move.card for move in table.state.legal_moves()),
        ),
        'A move may hold a card, a marriage and a stop at once, and a plain "stop" has no card. '
        "Allow for both among legal_moves.",
    ),
    TurnKind(
        "empty table",
        lambda game: isinstance(game, Hurricane),
        (lambda table: not table.state.table,),
        "After a hurricane view.table is empty and no move captures. Lay a card.",
        _any_move,
    ),
    TurnKind(
        "huge list of captures",
        lambda game: isinstance(game, Hurricane) and not game.rules.must_capture,
        (lambda table: len(table.state.legal_moves()) >= _HUGE,),
        "A crowded table gives over a thousand legal moves. Limit the work done for each, and "
        "accept responses of up to 1 MB.",
        _lay_lowest,
    ),
    TurnKind(
        "decider",
        lambda game: game.deciders,
        (lambda table: table.decider,),
        "When turn.decider is set, both scores have reached the target and play goes on.",
    ),
)
