"""What the options of 66 mean, and which values make a game."""

from __future__ import annotations

from upcard.games.options import OptionHelp
from upcard.games.sixty_six.values import SixtySixRules

MAX_TARGET = 50
"""Within reach in 100 deals, also under the options that score least."""

HELP = {
    "deck_size": OptionHelp("The cards in the pack. With 20, the nines are left out.", "20, 24"),
    "hand_size": OptionHelp("The cards dealt to each player.", "1 to 11, or to 9 with 20 cards"),
    "target": OptionHelp("The match score that wins.", f"1 to {MAX_TARGET}"),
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


def check(rules: SixtySixRules) -> None:
    """Raise `ValueError`, with the fix, unless the options make a game."""
    # A bot's copy of the SDK knows these two packs alone.
    if rules.deck_size not in (20, 24):
        raise ValueError(f"deck_size cannot be {rules.deck_size}. Give 24, or 20 for no nines")
    most = rules.deck_size // 2 - 1
    if not 1 <= rules.hand_size <= most:
        raise ValueError(
            f"hand_size cannot be {rules.hand_size}: {rules.deck_size} cards must make two hands "
            f"and a stock. Give 1 to {most}"
        )
    if not 1 <= rules.target <= MAX_TARGET:
        raise ValueError(
            f"target cannot be {rules.target}: it is the score of a match, to which a deal adds "
            f"at most 3. Give 1 to {MAX_TARGET}"
        )
