"""The rules: pure code, with no I/O and no protobuf, shared by the referee and by bots."""

from upcard.games.base import AnyGame
from upcard.games.hurricane import Hurricane, HurricaneMove, HurricaneRules, HurricaneView
from upcard.games.sixty_six import SixtySix, SixtySixMove, SixtySixRules, SixtySixView

Move = SixtySixMove | HurricaneMove
View = SixtySixView | HurricaneView

GAMES: dict[str, AnyGame] = {
    game.name: game
    for game in (
        SixtySix("66", SixtySixRules()),
        Hurricane("hurricane", HurricaneRules()),
    )
}
"""Every game, by the name that users type."""
