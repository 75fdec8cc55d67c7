"""House rules drawn at random, from all that the engines accept."""

from contextlib import suppress
from random import Random

from upcard.games import GAMES
from upcard.games.options import choices_of, house_rule, options_of

EXTREMES = [
    "66:hand_size=1,target=1,run_out=last_trick",
    "66:hand_size=11,exchange=while_open,close=mid_deal",
    "schnapsen:hand_size=9,marriage=while_open",
    "hurricane:hand_size=18,target=1",
    "scopa:hand_size=15,deciders=true",
]


def random_house_rules(count, seed, highest_target=20):
    """The names of so many, of each engine in turn."""
    rng, names = Random(seed), []
    while len(names) < count:
        base = GAMES[("66", "hurricane")[len(names) % 2]]
        options = {
            key: rng.choice(
                choices_of(base, key) or range(1 + (highest_target if key == "target" else 30))
            )
            for key in options_of(base)
        }
        with suppress(ValueError):
            names.append(house_rule(base, options).name)
    return names
