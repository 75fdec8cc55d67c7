"""The rules: pure code, with no I/O and no protobuf, shared by the referee and by bots."""

from typing import NamedTuple

from upcard.games.base import AnyGame
from upcard.games.cards import Suit
from upcard.games.hurricane import Hurricane, HurricaneMove, HurricaneRules, HurricaneView
from upcard.games.sixty_six import SixtySix, SixtySixMove, SixtySixRules, SixtySixView
from upcard.games.sixty_six.values import ClosedScoring, MarriageRule, RunOutRule, StockRule

__all__ = ["GAMES", "Move", "PlayedMove", "View"]

Move = SixtySixMove | HurricaneMove | str
"""In a plug-in game, a move is its notation."""
View = SixtySixView | HurricaneView


class PlayedMove(NamedTuple):
    """A move that has been made, and the seat that made it."""

    seat: int
    move: Move


_SCHNAPSEN = SixtySixRules(
    deck_size=20,
    hand_size=5,
    exchange=StockRule.WHILE_OPEN,
    marriage=MarriageRule.ANY_LEAD,
    must_beat=True,
    run_out=RunOutRule.LAST_TRICK,
    shutout_by_tricks=True,
    closed_scoring=ClosedScoring.AT_CLOSING,
)
_SANTASE = SixtySixRules(
    target=11,
    exchange=StockRule.MID_DEAL,
    close=StockRule.MID_DEAL,
    marriage=MarriageRule.AFTER_FIRST_TRICK,
    must_beat=True,
    run_out=RunOutRule.HIGHER_TOTAL,
    shutout_by_tricks=True,
    closed_scoring=ClosedScoring.AT_END,
)
_SCOPA = HurricaneRules(
    hand_size=3,
    target=11,
    scoring_suit=Suit.DIAMONDS,
    must_capture=True,
    equal_courts=True,
    priority_needs_all_suits=True,
    last_play_scores=False,
    deciders=False,
)

GAMES: dict[str, AnyGame] = {
    game.name: game
    for game in (
        SixtySix("66", SixtySixRules()),
        Hurricane("hurricane", HurricaneRules()),
        SixtySix("schnapsen", _SCHNAPSEN),
        SixtySix("santase", _SANTASE),
        Hurricane("scopa", _SCOPA),
    )
}
"""The built-in games, by the names that users type."""
