"""Hurricane, a game of captures by sums, and its variants."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING

from upcard.games.base import Game
from upcard.games.cards import Card
from upcard.games.hurricane.sampling import sample
from upcard.games.hurricane.scoring import PRIORITY, priority
from upcard.games.hurricane.state import HurricaneState
from upcard.games.hurricane.values import VALUES, HurricaneMove, HurricaneRules, HurricaneView
from upcard.games.match import deals_for

if TYPE_CHECKING:
    from upcard.games.options import OptionHelp
    from upcard.games.positions import Positions
    from upcard.games.words import Teller

__all__ = [
    "PRIORITY",
    "VALUES",
    "Hurricane",
    "HurricaneMove",
    "HurricaneRules",
    "HurricaneState",
    "HurricaneView",
    "priority",
]


class Hurricane(Game[HurricaneView, HurricaneMove]):
    """The engine of Hurricane with one choice of options."""

    cards: tuple[Card, ...]
    target: int
    rules: HurricaneRules

    def __init__(self, name: str, rules: HurricaneRules) -> None:
        self.name, self.base, self.rules = name, name, rules
        self.cards, self.target, self.deciders = rules.cards, rules.target, rules.deciders

    def deal(self, deck: Sequence[Card], dealer: int) -> HurricaneState:
        return HurricaneState(self.rules, deck, dealer)

    @staticmethod
    def sample(view: HurricaneView, seat: int, rng: Random) -> HurricaneState:
        return sample(view, seat, rng)

    def with_rules(self, rules: HurricaneRules) -> Hurricane:
        from upcard.games.hurricane.options import check

        check(rules)
        game = Hurricane(self.name, rules)
        game.deals = deals_for(rules.target)
        return game

    def option_help(self) -> Mapping[str, OptionHelp]:
        """What each option means.

        :meta private:
        """
        from upcard.games.hurricane.options import HELP

        return HELP

    def parse_move(self, text: str) -> HurricaneMove:
        return HurricaneMove.parse(text)

    def teller(self, names: Sequence[str]) -> Teller[HurricaneView, HurricaneMove]:
        from upcard.games.hurricane.words import HurricaneTeller

        return HurricaneTeller(names, self.rules)

    def positions(self) -> Positions[HurricaneState]:
        from upcard.games.hurricane.positions import positions

        return positions(self.rules)
