"""What the options of Hurricane mean, and which values make a game."""

from __future__ import annotations

from upcard.games.hurricane.values import HurricaneRules
from upcard.games.options import OptionHelp

MAX_TARGET = 150
"""Within reach in 100 deals, also with no hurricanes."""
HAND_SIZES = range(3, 19, 3)
"""A bot's copy of the SDK deals in threes when it looks ahead."""
_HAND_SIZES = ", ".join(map(str, HAND_SIZES))

HELP = {
    "hand_size": OptionHelp(
        "The cards dealt to each player in a round, until each has had 18.", _HAND_SIZES
    ),
    "target": OptionHelp("The match score that wins.", f"1 to {MAX_TARGET}"),
    "scoring_suit": OptionHelp("The suit whose majority and whose 7 each score a point."),
    "must_capture": OptionHelp(
        "Whether a played card must capture if it can, and an equal card before a sum."
    ),
    "equal_courts": OptionHelp("Whether jack, queen and king each count 10 for the priority."),
    "priority_needs_all_suits": OptionHelp(
        "Whether the priority is 0 for a player who has not won a card of every suit."
    ),
    "last_play_scores": OptionHelp("Whether the last card of a deal can make a hurricane."),
    "deciders": OptionHelp("Whether a decider is played when both reach the target in one deal."),
}


def check(rules: HurricaneRules) -> None:
    """Raise `ValueError`, with the fix, unless the options make a game."""
    if rules.hand_size not in HAND_SIZES:
        raise ValueError(
            f"hand_size cannot be {rules.hand_size}: each player's 18 cards are dealt in threes. "
            f"Choose from: {_HAND_SIZES}"
        )
    if not 1 <= rules.target <= MAX_TARGET:
        raise ValueError(
            f"target cannot be {rules.target}: it is the score of a match, to which a deal adds "
            f"about 2 for each player. Give 1 to {MAX_TARGET}"
        )
