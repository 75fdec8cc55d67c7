"""Games as numbers, and environments to train in:

from upcard import learn

env = learn.gym_env("66", opponent="greedy")     # to train
move = learn.decide(turn, policy)                # in a bot

Only `env` and `gym_env` need more than NumPy.
"""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal


def _require(*packages: str) -> None:
    if missing := [package for package in packages if not find_spec(package)]:
        raise ModuleNotFoundError(
            f"upcard.learn needs {' and '.join(missing)}. "
            f"In this Python, run: python -m pip install {' '.join(missing)}",
            name=missing[0],
        )


_require("numpy")

from upcard.learn.base import VERSION, Encoding  # noqa: E402
from upcard.learn.moves import Decision  # noqa: E402
from upcard.learn.turns import (  # noqa: E402
    Example,
    action_mask,
    decide,
    decision,
    encode,
    encoding,
    examples,
)

if TYPE_CHECKING:
    from upcard.client import Choose
    from upcard.learn.aec import TwoSeatEnv
    from upcard.learn.gym import OneSeatEnv
    from upcard.match import GameArgument

__all__ = [
    "VERSION",
    "Decision",
    "Encoding",
    "Example",
    "action_mask",
    "decide",
    "decision",
    "encode",
    "encoding",
    "env",
    "examples",
    "gym_env",
]


def env(
    game: GameArgument = "66",
    *,
    episode: Literal["deal", "match"] = "deal",
    render_mode: str | None = None,
) -> TwoSeatEnv:
    """A PettingZoo AEC environment, in which you play both seats. `game` is as for `Match`.

    The reward comes at the end of an episode. For a deal it is the seat's points less its
    opponent's; for a match, 1, 0 or -1. An action that the mask rules out raises `IllegalMove`.
    """
    _require("gymnasium", "pettingzoo")
    from upcard.learn.aec import TwoSeatEnv

    return TwoSeatEnv(game, episode, render_mode)


def gym_env(
    game: GameArgument = "66",
    opponent: Choose | str = "random",
    *,
    episode: Literal["deal", "match"] = "deal",
    render_mode: str | None = None,
) -> OneSeatEnv:
    """A Gymnasium environment against a `choose` function, or the shipped bot of that name.

    Episodes and rewards are as for `env`. The mask is `info["action_mask"]`, or `action_masks()`.
    An action that it rules out is replaced by a random legal one, with a warning.
    """
    _require("gymnasium")
    from upcard.learn.gym import OneSeatEnv

    return OneSeatEnv(game, opponent, episode, render_mode)
