"""What a seat may be shown in each of OpenSpiel's games of hidden information.

OpenSpiel does not say which actions are public, and some of its texts give a secret away: in
dark_chess a move's name shows that it gives check to an unseen king. So a game with hidden
information is played only if it is listed here, and only the texts listed for it are read.
"""

from __future__ import annotations

from typing import NamedTuple


class Shown(NamedTuple):
    """Which of a game's texts are safe to show, and which actions both players see."""

    information_state: bool
    observation: bool
    open_moves: str
    """A regular expression for the whole text of such an action."""


_OPEN = Shown(information_state=True, observation=True, open_moves=".*")
_SEALED = _OPEN._replace(open_moves="")

CHECKED = {
    "bargaining": _OPEN,
    "battleship": _OPEN._replace(open_moves=r"Pl\d: shoot .*"),
    "coin_game": _OPEN._replace(information_state=False),
    "crazy_eights": _OPEN._replace(information_state=False),
    # The two cards for the crib are sealed. The history has all that its information state adds.
    "cribbage": _OPEN._replace(information_state=False, open_moves=r"Pass|Choose \S+"),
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
    "sheriff": _OPEN._replace(observation=False, open_moves=r"(Bribe|InspectionFeedback)\(.*"),
    "universal_poker": _OPEN,
}
