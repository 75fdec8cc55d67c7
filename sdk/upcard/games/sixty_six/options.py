"""What the options of 66 mean, and which values make a game."""

from __future__ import annotations

from upcard.games.options import OptionHelp

HELP = {
    "deck_size": OptionHelp("The cards in the pack. With 20, the nines are left out.", "20, 24"),
    "hand_size": OptionHelp("The cards dealt to each player.", "1 to 11, or to 9 with 20 cards"),
    "target": OptionHelp("The match score that wins.", "1 to 40"),
    "exchange": OptionHelp("When a leader may swap the lowest trump for the turned card."),
    "close": OptionHelp("When a leader may close the stock."),
    "marriage": OptionHelp("When a leader may announce a marriage."),
    "must_beat": OptionHelp("Whether, once drawing ends, a follower must play higher if possible."),
    "run_out": OptionHelp("Who wins a deal that is played out with no stop and no close."),
    "shutout_by_tricks": OptionHelp(
        "Whether a win is worth 3 when the loser has no trick, and not when it has no points."
    ),
    "closed_scoring": OptionHelp("What a deal is worth once the stock has been closed."),
}
