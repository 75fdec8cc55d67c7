"""What the options of Hurricane mean, and which values make a game."""

from __future__ import annotations

from upcard.games.options import OptionHelp

HELP = {
    "hand_size": OptionHelp("The cards dealt to each player in a round.", "3, 6, 9, 12, 15, 18"),
    "target": OptionHelp("The match score that wins.", "1 to 80"),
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
