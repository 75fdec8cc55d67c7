"""What a seat may be shown in each of OpenSpiel's games of hidden information.

OpenSpiel does not say which actions are public, and some of its texts give a secret away: in
dark_chess a move's name shows that it gives check to an unseen king. So a game with hidden
information is played only if it is listed here, and only the texts listed for it are read.
"""

from __future__ import annotations

from typing import NamedTuple


class Shown(NamedTuple):
    """Which of a game's texts are safe to show, and whether both players see every action."""

    information_state: bool
    observation: bool
    open_actions: bool


_OPEN = Shown(information_state=True, observation=True, open_actions=True)
_SEALED = _OPEN._replace(open_actions=False)

CHECKED = {
    "bargaining": _OPEN,
    "battleship": _SEALED,
    "coin_game": _OPEN._replace(information_state=False),
    "crazy_eights": _OPEN._replace(information_state=False),
    # Its information state lists actions by their phase, with no regard to who may see them.
    "cribbage": _SEALED._replace(information_state=False),
    # Its information state counts the opponent's failed tries, which the rules hide.
    "dark_hex": _SEALED._replace(information_state=False),
    "first_sealed_auction": _SEALED,
    # Its information state repeats the table for every step, and would outgrow a turn.
    "gin_rummy": _OPEN._replace(information_state=False),
    "go_fish": _OPEN,
    "kuhn_poker": _OPEN,
    "latent_ttt": _SEALED,
    "leduc_poker": _OPEN,
    "liars_dice": _OPEN._replace(observation=False),
    "phantom_ttt": _SEALED,
    "sheriff": _SEALED._replace(observation=False),
    "universal_poker": _OPEN,
}
