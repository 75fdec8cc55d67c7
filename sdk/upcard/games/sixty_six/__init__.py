"""66, a game of tricks and marriages, and its variants."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING

from upcard.games.base import Game
from upcard.games.cards import Card
from upcard.games.match import deals_for
from upcard.games.sixty_six.sampling import sample
from upcard.games.sixty_six.state import SixtySixState
from upcard.games.sixty_six.values import (
    POINTS,
    SixtySixMove,
    SixtySixRules,
    SixtySixView,
    beats,
)

if TYPE_CHECKING:
    from upcard.games.options import OptionHelp
    from upcard.games.positions import Positions
    from upcard.games.words import Teller

__all__ = [
    "POINTS",
    "SixtySix",
    "SixtySixMove",
    "SixtySixRules",
    "SixtySixState",
    "SixtySixView",
    "beats",
]


class SixtySix(Game[SixtySixView, SixtySixMove]):
    """The engine of 66 with one choice of options."""

    cards: tuple[Card, ...]
    target: int
    rules: SixtySixRules

    def __init__(self, name: str, rules: SixtySixRules) -> None:
        self.name, self.base, self.rules = name, name, rules
        self.cards, self.target = rules.cards, rules.target

    def deal(self, deck: Sequence[Card], dealer: int) -> SixtySixState:
        return SixtySixState(self.rules, deck, dealer)

    @staticmethod
    def sample(view: SixtySixView, seat: int, rng: Random) -> SixtySixState:
        return sample(view, seat, rng)

    def with_rules(self, rules: SixtySixRules) -> SixtySix:
        from upcard.games.sixty_six.options import check

        check(rules)
        game = SixtySix(self.name, rules)
        game.deals = deals_for(rules.target)
        return game

    def option_help(self) -> Mapping[str, OptionHelp]:
        """What each option means.

        :meta private:
        """
        from upcard.games.sixty_six.options import HELP

        return HELP

    def parse_move(self, text: str) -> SixtySixMove:
        return SixtySixMove.parse(text)

    def teller(self, names: Sequence[str]) -> Teller[SixtySixView, SixtySixMove]:
        from upcard.games.sixty_six.words import SixtySixTeller

        return SixtySixTeller(names, self.rules)

    def positions(self) -> Positions[SixtySixState]:
        from upcard.games.sixty_six.positions import positions

        return positions(self.rules)
